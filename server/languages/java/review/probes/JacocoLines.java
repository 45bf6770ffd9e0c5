import java.io.File;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.tools.ExecFileLoader;

/** Given JaCoCo's data and some class files, prints each line that has code: its source, its number and the instructions run. */
class JacocoLines {
  public static void main(String[] args) throws Exception {
    ExecFileLoader data = new ExecFileLoader();
    data.load(new File(args[0]));
    CoverageBuilder coverage = new CoverageBuilder();
    Analyzer analyzer = new Analyzer(data.getExecutionDataStore(), coverage);
    for (int at = 1; at < args.length; at++) analyzer.analyzeAll(new File(args[at]));
    // A class that was changed as it loaded would seem never to have run.
    if (!coverage.getNoMatchClasses().isEmpty()) return;
    for (ISourceFileCoverage source : coverage.getSourceFiles()) {
      for (int line = source.getFirstLine(); line <= source.getLastLine(); line++) {
        ICounter counter = source.getLine(line).getInstructionCounter();
        if (counter.getTotalCount() == 0) continue;
        String name = source.getPackageName() + "/" + source.getName();
        System.out.println(name + "\t" + line + "\t" + counter.getCoveredCount());
      }
    }
  }
}
