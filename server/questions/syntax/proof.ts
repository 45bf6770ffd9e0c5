// Syntax only raises a suspicion. Runs decide whether a special case is an error, and whether a fallback is tested.
import { filesOf, mutated } from '../../change/variants';
import type { Budget } from '../../lab/budget';
import type { Finding } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import type { ExaminedHunk } from '../../protocol/review';
import { failsWithoutChange } from '../../protocol/verdicts';
import type { ReviewContext } from '../context';
import type { Suspicion } from '../findings';

/** Returns the probes that make one of the tests fail which the change makes pass. */
export async function runProbes(
  suspicions: Suspicion[],
  report: ReplayReport,
  { control, change, redact }: ReviewContext,
  budget: Budget,
): Promise<Set<Suspicion>> {
  const keys = new Set(
    report.tests.flatMap(({ key, verdict }) => (verdict && failsWithoutChange(verdict) ? key : [])),
  );
  const tests = [...control.tests.values()].filter(({ key }) => keys.has(redact(key)));
  const noticed = new Set<Suspicion>();
  for (const suspicion of tests.length > 0 ? suspicions : []) {
    if (!suspicion.probe) continue;
    const results = await budget.contrast('Trying whether the tests depend on a suspicious line', {
      tests,
      there: await filesOf(mutated(suspicion.file, suspicion.probe), change),
      options: { only: tests, mayBeWarm: true },
      isSteady: () => true,
    });
    if ([...(results?.values() ?? [])].some(({ outcome }) => outcome === 'failed')) noticed.add(suspicion);
  }
  return noticed;
}

/** Code that has no input to move, such as a constant body, is proved by a test that fails when its hunk is wrong. */
function isNeededByTest({ file, line }: Finding, hunks: ExaminedHunk[]): boolean {
  const inFile = hunks.filter((hunk) => hunk.file === file);
  const own = inFile.filter((hunk) => hunk.line <= line && line <= hunk.endLine);
  // A constant has no hunk of its own, and is judged with the code that uses it.
  return (own.length > 0 ? own : inFile).some(({ state }) => state === 'backed');
}

export function judgeSuspicions(
  suspicions: Suspicion[],
  noticed: Set<Suspicion>,
  hunks: ExaminedHunk[],
): Finding[] {
  return suspicions.flatMap((suspicion): Finding[] => {
    const { probe, ...finding } = suspicion;
    if (finding.kind === 'swallowed-error' && noticed.has(suspicion)) return [];
    const isProved =
      finding.kind === 'special-case' && (probe ? noticed.has(suspicion) : isNeededByTest(finding, hunks));
    return [isProved ? { ...finding, severity: 'error' } : finding];
  });
}
