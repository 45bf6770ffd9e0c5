import { compileErrorsIn } from '../replay/diagnostics';
import type { JUnitCase } from '../../../lab/runners/junit-xml';
import type { LoadError, ReportedTest, RunnerReport, RunSetup } from '../../../lab/runners/runner';

/** A test as a build tool reports it, with the folder of its module from the project's root. */
export interface JvmCase extends Pick<JUnitCase, 'className' | 'name' | 'outcome' | 'message'> {
  module: string;
  /** What its id starts with, where the tool selects it in another way than the rest. */
  kind?: string;
}

const STANDS_FOR_CLASS = /^(|initializationError|classMethod|executionError)$/;
const MACHINERY_FRAME =
  /\n\s+at (java\.base\/(jdk|java\.(lang\.reflect|util\.(stream|ArrayList\.forEach)))|sun\.reflect|org\.(junit|gradle|testng|apache\.maven)|worker\.|jdk\.proxy)\b.*/g;
const FRAME = /(\bat (?:\S+\/)?((?:\w+\.)*)[\w$]+\.[^.(\s]+\()(\w+)\.\w+(?=:\d+\))/g;

/** Finds the source file of a class. */
class Sources {
  private readonly byName = new Map<string, string[]>();

  constructor(files: Iterable<string>) {
    for (const file of files) {
      const name = /([^/]+)\.(java|kt|groovy|scala)$/.exec(file)?.[1];
      if (name) this.byName.set(name, [...(this.byName.get(name) ?? []), file]);
    }
  }

  of(className: string, module: string): string | undefined {
    const parts = className.replace(/\$.*/, '').split('.');
    const named = this.byName.get(parts.at(-1) ?? '') ?? [];
    const inPackage = named.filter((file) => `/${file}`.includes(`/${parts.join('/')}.`));
    const isInModule = (file: string): boolean => file.startsWith(module ? `${module}/src/` : 'src/');
    return inPackage.find(isInModule) ?? inPackage[0];
  }

  /** A stack trace without the frameworks' frames, and with the project's paths in place of bare file names. */
  readable(trace: string, module: string): string {
    return trace
      .replace(MACHINERY_FRAME, '')
      .replace(FRAME, (frame, start: string, packages: string, name: string) => {
        const file = this.of(packages + name, module);
        return file ? start + file : frame;
      });
  }
}

/** One compile error stops its module and all that depend on it, so it stands for every test that was not reported. */
function compileFailure(output: string): LoadError[] {
  const errors = compileErrorsIn(output);
  const lines = new Set(errors.map(({ file, line, text }) => `${file}:${line}: error: ${text}`));
  return errors.length > 0 ? [{ scope: '', message: [...lines].join('\n') }] : [];
}

/** A test's id is `class#name`. */
export function jvmReport(run: RunSetup, cases: JvmCase[], failedOutput: string): RunnerReport {
  const sources = new Sources(run.files.keys());
  const report: RunnerReport = { tests: [], loadErrors: compileFailure(failedOutput) };
  for (const { className, name, module, kind = '', outcome, message: trace } of cases) {
    const file = sources.of(className, module) ?? '';
    const message = trace && sources.readable(trace, module);
    const titles = [...className.replace(/^[^$]*\./, '').split('$'), name.replace(/\(\)$/, '')];
    const test: ReportedTest = { file, titles, id: `${kind}${className}#${name}`, outcome, message };
    if (!STANDS_FOR_CLASS.test(name) && name !== className) report.tests.push(test);
    else if (outcome === 'failed') report.loadErrors.push({ scope: file, message: message ?? '' });
  }
  return report;
}

/** The methods to run in each class. None stands for all, where a name is not simply a method's. */
export function selectedMethods(ids: string[]): Map<string, string[]> {
  const names = new Map<string, (string | undefined)[]>();
  for (const [, className = '', name = ''] of ids.map((id) => /^([^#]*)#(.*)$/s.exec(id) ?? [])) {
    const method = /^[\p{L}\p{N}_$]+(?=$|[({])/u.exec(name)?.[0];
    names.set(className, [...(names.get(className) ?? []), method]);
  }
  return new Map(
    [...names].map(([className, methods]) => [
      className,
      methods.every((method) => method !== undefined) ? [...new Set(methods)] : [],
    ]),
  );
}
