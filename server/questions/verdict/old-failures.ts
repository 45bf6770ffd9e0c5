import { stageOf } from '../../lab/order';
import { changesProduction } from '../../change/split';
import { treeOf } from '../../change/tree';
import { COMMAND_KEY, headline, type RunResult, type TestRun } from '../../lab/results';
import type { ReplayReport, TestVerdict } from '../../protocol/replay';
import type { ReviewContext } from '../context';
import { isAssertionFailure } from './causes';
import { judgeCheck } from './judge';

const hasPassed = ({ candidate }: TestVerdict): boolean => candidate?.outcome === 'passed';

const passedNothing = ({ exitCode, tests }: RunResult): boolean =>
  exitCode !== 0 && ![...tests.values()].some(({ outcome }) => outcome === 'passed');

/** Tests that stop at one obstacle often give different advice after it. */
const firstSentenceOf = (message?: string): string => headline(message).replace(/(?<=\.) [A-Z].*/, '');

/** Whether a command got as far as judging the change. */
export const hasWorked = ({ tests }: ReplayReport): boolean =>
  tests.some((test) => hasPassed(test) || test.verdict === 'failing' || test.verdict === 'flaky');

/** The keys of the failing tests that the base, as it was committed, does not pass either. */
async function failedOnBase(
  failing: TestRun[],
  run: RunResult,
  isPartial: boolean,
  replay: ReviewContext,
): Promise<string[]> {
  const failed = [...run.tests.values()].filter(
    ({ outcome }) => outcome === 'failed' || outcome === 'unfinished',
  );
  const gone = failed.filter(({ key }) => !replay.control.tests.has(key));
  // A base that misses a package which the change dropped says nothing, so its old tests get the benefit of the doubt.
  const isSilent = passedNothing(run) && (!isPartial || run.tests.size === 0);
  const written = replay.definitionsIn(treeOf(replay.store, await replay.store.files(replay.base.commit)));
  const deleted = replay.split.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  const wasWritten = async (test: TestRun): Promise<boolean> => {
    const places = [test.file, ...deleted].map((file) => written.find({ ...test, file, line: undefined }));
    return (await Promise.all(places)).some(Boolean);
  };
  // A new test that stops with the same error as an old one, such as a missing settings file, can't pass here either.
  const obstacles = new Set(
    failed.flatMap(({ message }) => (isAssertionFailure(message) ? [] : firstSentenceOf(message) || [])),
  );
  const isObstructed = (test: TestRun): boolean =>
    !run.tests.has(test.key) &&
    obstacles.has(firstSentenceOf(test.message)) &&
    failing.some(
      (other) => run.tests.has(other.key) && firstSentenceOf(other.message) === firstSentenceOf(test.message),
    );
  const keys: string[] = [];
  for (const test of failing) {
    const isOld = run.tests.has(test.key)
      ? failed.some(({ key }) => key === test.key)
      : gone.some(({ titles }) => titles.at(-1) === test.titles.at(-1)) ||
        (isSilent && (await wasWritten(test)));
    if (isOld || isObstructed(test)) keys.push(replay.redact(test.key));
  }
  return keys;
}

/** Whether the run before the change has already shown these tests as they were committed, with nothing new beside them. */
function areUntouched(failing: TestVerdict[], { split, control, lab }: ReviewContext): boolean {
  const others = new Set([...control.tests.values()].map(({ file }) => file));
  for (const { file = '' } of failing) others.delete(file);
  return (
    !control.runners.some((runner) => lab.bench.sharesProcess(runner)) &&
    failing.every(({ file, base }) => file && base?.outcome === 'failed') &&
    split.every(({ side, path }) => (side !== 'test' && side !== 'both') || others.has(path))
  );
}

/** The failing tests that did not pass on the base as it was committed, either. */
async function oldFailures(
  failing: TestVerdict[],
  report: ReplayReport,
  replay: ReviewContext,
): Promise<TestVerdict[]> {
  const progress = 'Running the old tests on the code from before the change';
  const failingNow = [...replay.control.tests.values()].filter(
    ({ outcome }) => outcome !== 'passed' && outcome !== 'skipped',
  );
  const files = [...failing.map(({ file = '' }) => file), ...replay.split.map(({ path }) => path)];
  const stage = files.includes('') ? undefined : stageOf(replay, replay.control, [...new Set(files)]);
  const run = await replay.lab.observe(await replay.store.files(replay.base.commit), { progress, stage });
  const old = new Set(await failedOnBase(failingNow, run, stage !== undefined, replay));
  const isBroken = passedNothing(run) && !report.tests.some(hasPassed);
  const failedBefore = ({ key, file = '', candidate }: TestVerdict): boolean => {
    if (key === COMMAND_KEY) return run.exitCode !== 0;
    return candidate?.outcome === 'unloaded'
      ? run.loadErrors.some(({ scope }) => scope === file)
      : old.has(key);
  };
  return failing.filter((test) => isBroken || failedBefore(test));
}

/**
 * For a command that nobody gave. What fails on the untouched base too may be the command's doing or the machine's, so
 * it is inconclusive, and no failure of the change.
 */
export async function withoutOldFailures(report: ReplayReport, replay: ReviewContext): Promise<ReplayReport> {
  const failing = report.tests.filter(
    ({ verdict, base, candidate }) =>
      (verdict === 'failing' || (verdict === 'inconclusive' && candidate?.outcome === 'failed')) &&
      base?.outcome !== 'passed',
  );
  if (failing.length === 0) return report;
  const old = new Set(areUntouched(failing, replay) ? failing : await oldFailures(failing, report, replay));
  const tests = report.tests.map((test): TestVerdict => {
    if (!old.has(test)) return test;
    // Its reason already names what the sandbox refused, and how to allow that.
    if (test.verdict === 'inconclusive') return { ...test, cannotPassHere: true };
    const how = headline(test.candidate?.message).replace(/[.:]$/, '');
    return {
      ...test,
      verdict: 'inconclusive',
      cannotPassHere: true,
      reason: `It fails with and without the change${how && `: ${how}`}.`,
    };
  });
  const deciding = tests.some(hasPassed) ? tests.filter(({ cannotPassHere }) => !cannotPassHere) : tests;
  return { ...report, tests, ...judgeCheck(deciding, report.split.some(changesProduction)) };
}
