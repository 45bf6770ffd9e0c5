import type { Protection, SideResult } from '../../protocol/replay';
import { observe } from '../../lab/observe';
import type { Replay } from '../../lab/prepare';
import { commandAsTest, COMMAND_KEY, keyTests, type RunResult, type TestRun } from '../../lab/results';
import { refusalAdvice } from '../../lab/services';

/** What the candidate's run in the sandbox says of each test. */
export type CandidateResults = Map<TestRun, SideResult & { isFlaky?: boolean }>;

/** Paths inside the sandbox are shown from the root, so one that still names the cache folder lies outside. */
const OUTSIDE_SANDBOX =
  /(ENOENT|No such file|not find|not exist|not found).*[/\\]sandboxes[/\\]\w+[/\\](?!scratch)/i;
const STOPPED_BY_BARRIER = /\bEROFS\b|Read-only file system|snap-confine|^sudo: /m;
const STOPPED_WITHOUT_MOUNTS =
  /\b(EROFS|EACCES|EPERM)\b|Read-only file system|Permission denied|Operation not permitted|sandbox_apply|^sudo: /im;
const NO_TESTS_FOUND = /no tests? (files? |suites? )?(were )?(found|ran|matched|to run)|Could not find '/i;

/** A command that a runner was expected in, and that ran no test at all. */
export function ranNothing(control: RunResult, replay: Replay): boolean {
  const command = control.tests.get(COMMAND_KEY);
  if (command)
    return replay.plan.invocations.some(({ runner }) => runner) && NO_TESTS_FOUND.test(control.output);
  const ranNone =
    [...control.tests.values()].every(({ outcome }) => outcome === 'skipped') &&
    control.loadErrors.length === 0;
  return ranNone && !control.timedOut && (control.exitCode === 0 || NO_TESTS_FOUND.test(control.output));
}

/** The check as one test, for what its tests don't account for: a crash between them, or a script beside the runner. */
export function wholeCommand(replay: Replay, run: RunResult): TestRun {
  return commandAsTest(`${replay.shownCheck} (the command as a whole)`, '', run);
}

/** A failing test is rerun once, since one that then passes is flaky and not failing. */
export async function judgeControl(
  replay: Replay,
  control: RunResult,
  rerun: (only: TestRun[]) => Promise<RunResult>,
): Promise<CandidateResults> {
  if (ranNothing(control, replay)) {
    return new Map(
      [...control.tests.values()]
        .filter(({ key }) => key !== COMMAND_KEY)
        .map((test) => [test, { outcome: 'skipped' }]),
    );
  }
  const tests = [...control.tests.values()];
  const seen = observe(tests, control);
  const results: CandidateResults = new Map(
    tests.map((test) => [test, seen.get(test.key) ?? { outcome: 'missing' }]),
  );

  const failed = tests.filter(({ key }) => seen.get(key)?.outcome === 'failed');
  const again = failed.length > 0 && !control.timedOut ? observe(failed, await rerun(failed)) : undefined;
  // Where some fail again, those that now pass may only have been dragged down by them.
  const allPassAgain = failed.every(({ key }) => again?.get(key)?.outcome === 'passed');
  for (const test of allPassAgain ? failed : [])
    results.set(test, { outcome: 'failed', message: test.message, isFlaky: true });

  const unloaded = control.loadErrors.map(({ scope, message }) => ({
    file: scope,
    titles: [`${scope || 'The tests'} (does not load)`],
    outcome: 'failed' as const,
    message,
  }));
  for (const test of keyTests(unloaded).values())
    results.set(test, { outcome: 'unloaded', message: test.message });

  const isExplained = [...results.values()].some(
    ({ outcome }) => outcome !== 'passed' && outcome !== 'skipped',
  );
  if (!isExplained && (control.exitCode !== 0 || control.timedOut)) {
    const command = wholeCommand(replay, control);
    results.set(command, { outcome: control.timedOut ? 'hung' : 'failed', message: command.message });
  }
  return results;
}

/** Why a failure of the candidate in the sandbox may say nothing about the candidate. */
export function candidateDoubt(
  { request, borrowed, supports, grants }: Replay,
  control: RunResult,
  protection: Protection,
): string | undefined {
  if (control.refused.length > 0) return refusalAdvice(control.refused, grants !== undefined);
  if (borrowed.tooLarge.length > 0)
    return `${borrowed.tooLarge.join(', ')} was too large to copy: name it under "link" in probative.json.`;
  if (control.exitCode === 127)
    return 'A program that it needs was not found: check that it is installed and on PATH.';
  if (supports.some(({ failures }) => failures?.needsDownload?.test(control.output)))
    return 'It needs a dependency that is not downloaded yet, and a replay installs nothing: run the check once yourself.';
  if (/ENOSPC|No space left on device/.test(control.output))
    return 'The disk is full: free some space and replay.';
  if (OUTSIDE_SANDBOX.test(control.output))
    return 'It looks for something beside the project by a relative path, and the sandbox has nothing there: give it an absolute path.';
  const stopped = protection === 'read-only' ? STOPPED_WITHOUT_MOUNTS : STOPPED_BY_BARRIER;
  if (protection !== 'rewritten' && stopped.test(control.output))
    return 'Replays are isolated, and it tried to write outside its sandbox, or to start a privileged program or a sandbox of its own. Have it write to the project or to the folder that TMPDIR names.';
  if (control.timedOut)
    return `The run was ended after ${Math.round(control.deadline / 1000)} s: allow more with --timeout.`;
  if (request.observed?.passed)
    return 'The check was seen to pass, so it depends on something that the sandbox lacks, such as a variable, a service or the path of the project.';
  return undefined;
}
