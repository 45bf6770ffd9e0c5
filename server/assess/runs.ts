// What ran on the present code, whatever it proves.
import type { RecordedRun, TestRuns } from '../protocol/account';
import type { CheckOfCode, Facts } from './facts';
import { ranNoTest } from './failures';

const listsEveryTest = ({ report }: CheckOfCode): boolean =>
  report !== undefined && !report.isPartial && report.runners.length > 0 && report.verdict !== 'inconclusive';

export function testRunsOf({ checks, testFiles = [], testScripts = [] }: Facts): TestRuns {
  const runs = checks.filter((check) => check.runsTests && !ranNoTest(check));
  const tests = runs.flatMap(({ report }) => report?.tests ?? []);
  // What a test script ran is not known.
  const areKnown = runs.length > 0 && testScripts.length === 0;
  const areListed = areKnown && runs.every(listsEveryTest);
  const ran = new Set(tests.flatMap(({ file }) => file ?? []));
  const all = new Set([...testFiles, ...ran]);
  return {
    commands: [...new Set([...runs.map(({ command }) => command), ...testScripts])],
    arePicked: areKnown && runs.every(({ picksTests }) => picksTests),
    count: areListed ? new Set(tests.map(({ key }) => key)).size : undefined,
    files: areListed && tests.every(({ file }) => file) ? { ran: ran.size, all: all.size } : undefined,
  };
}

/** For each of the type check, the linter and the build, its newest run. A failure on this code comes before all else. */
export function otherChecksOf({ otherRuns = [] }: Facts): RecordedRun[] {
  return (['types', 'lint', 'build'] as const).flatMap((kind) => {
    const runs = otherRuns.filter((run) => run.kind === kind);
    const current = runs.filter(({ isCurrent }) => isCurrent);
    return current.find(({ passed }) => passed === false) ?? current[0] ?? runs[0] ?? [];
  });
}
