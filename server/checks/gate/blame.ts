import type { ReplayReport, TestVerdict } from '../../protocol/replay';
import { COMMAND_KEY, headline, type FinishedReplay } from '../../replay/follow-up';
import { changesProduction } from '../../replay/split';
import { judgeCheck } from '../../replay/verdict';

const hasPassed = ({ candidate }: TestVerdict): boolean => candidate?.outcome === 'passed';

/** Whether a command got as far as judging the change. */
export const hasWorked = ({ tests }: ReplayReport): boolean =>
  tests.some((test) => hasPassed(test) || test.verdict === 'failing' || test.verdict === 'flaky');

/**
 * For a command that nobody gave. What fails on the untouched base too may be the command's doing or the machine's, so
 * it is inconclusive, and no failure of the change.
 */
export async function withoutOldFailures(
  report: ReplayReport,
  replay: FinishedReplay,
): Promise<ReplayReport> {
  const failing = report.tests.filter(
    ({ verdict, base }) => verdict === 'failing' && base?.outcome !== 'passed',
  );
  if (failing.length === 0) return report;
  replay.onProgress?.('Running the check on the base as it was committed');
  const run = await replay.run(await replay.store.files(replay.base.commit), { deadline: replay.deadline });
  const outcomes = new Map([...run.tests.values()].map(({ key, outcome }) => [replay.redact(key), outcome]));
  const isBroken =
    run.exitCode !== 0 && !report.tests.some(hasPassed) && ![...outcomes.values()].includes('passed');
  const failedBefore = ({ key, file = '', candidate }: TestVerdict): boolean => {
    if (key === COMMAND_KEY) return run.exitCode !== 0;
    return candidate?.outcome === 'unloaded'
      ? run.loadErrors.some(({ scope }) => scope === file)
      : /failed|unfinished/.test(outcomes.get(key) ?? '');
  };
  const tests = report.tests.map((test): TestVerdict => {
    if (!failing.includes(test) || !(isBroken || failedBefore(test))) return test;
    const how = headline(test.candidate?.message).replace(/[.:]$/, '');
    return {
      ...test,
      verdict: 'inconclusive',
      reason: `It fails with and without the change${how && `: ${how}`}.`,
    };
  });
  return { ...report, tests, ...judgeCheck(tests, report.split.some(changesProduction)) };
}
