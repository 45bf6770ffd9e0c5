import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { ReplayRequest } from '../lab/prepare';
import { LANGUAGES } from '../languages';
import { Ledger } from '../ledger/ledger';
import type { Check } from '../ledger/records';
import { UserError } from '../platform/errors';
import { relativeInside } from '../platform/paths';
import { ObjectStore } from '../project/store';
import type { Claim, ClaimAnswer } from '../protocol/review';
import { replayCheck } from '../questions';
import {
  judgeLines,
  judgeTriggers,
  listed,
  shownTest,
  testsNamed,
  type ClaimedLines,
} from '../questions/claims';
import { currentCode } from './code-state';
import { apartFromUserRuns } from './running';

const CHECKS_CONSIDERED = 200;

/** Without a `command`, a claim is about the last check in the ledger. */
type ClaimContext = Pick<ReplayRequest, 'repository' | 'cwd' | 'env' | 'base' | 'signal' | 'onProgress'> & {
  command?: string;
};

function parseLines(place: string, { repository, cwd }: ClaimContext): ClaimedLines[] {
  const [, name, numbers] = /^(.+):(\d+(?:-\d+)?(?:,\d+(?:-\d+)?)*)$/.exec(place) ?? [];
  const file =
    name === undefined
      ? undefined
      : relativeInside(repository.root, path.resolve(realpathSync.native(cwd), name));
  if (!file || !numbers)
    throw new UserError(`"${place}" is no place in the project. Write it as src/a.ts:12 or src/a.ts:12-20.`);
  return numbers.split(',').map((range) => {
    const [line = 0, endLine = line] = range.split('-').map(Number);
    if (line < 1 || endLine < line)
      throw new UserError(`"${place}" names no lines. They count from 1, and the first comes first.`);
    return { file, line, endLine };
  });
}

function requestFor(context: ClaimContext, last: Check | undefined): ReplayRequest {
  if (context.command !== undefined) return { ...context, languages: LANGUAGES, command: context.command };
  if (!last) throw new UserError('No check has been recorded yet. Name the command that runs the tests.');
  const cwd = path.join(context.repository.root, last.directory);
  return {
    ...context,
    languages: LANGUAGES,
    command: last.command,
    cwd,
    base: context.base ?? last.asked?.base ?? last.taskBase,
    sides: last.asked?.sides,
  };
}

/** "The tests pass": some run since the last edit passed, none failed, and the named tests were among those that ran. */
function judgePassing(claimed: string[], checks: Check[], code: string, ledger: Ledger): ClaimAnswer {
  const runs = checks
    .filter((check) => check.code === code)
    .map((check) => {
      const report = check.state === 'done' ? ledger.report(check.id) : undefined;
      const replayPassed =
        report && report.verdict !== 'inconclusive'
          ? !/^(failing|no-tests)$/.test(report.verdict)
          : undefined;
      return {
        check,
        report,
        passed: report?.verdict === 'no-tests' ? undefined : (check.passed ?? replayPassed),
      };
    })
    .filter(
      ({ check }, at, all) =>
        all.findIndex(
          (other) =>
            other.check.steps === check.steps && (other.passed !== undefined || other.check === check),
        ) === at,
    );
  const passes = runs.map(({ check, report, passed }) => ({
    command: check.command,
    at: check.at,
    passed,
    tests: report?.tests.filter(({ candidate }) => candidate?.outcome === 'passed').map(shownTest),
  }));
  const answer = (verdict: ClaimAnswer['answer'], reason: string): ClaimAnswer => ({
    claim: 'passes',
    answer: verdict,
    reason,
    passes,
  });

  if (runs.length === 0)
    return answer(
      'refuted',
      checks[0]
        ? `The code has changed since the last recorded run (${checks[0].command}). Run the tests again.`
        : 'No run of the tests has been recorded.',
    );
  const results = runs.flatMap(({ report }) => report?.tests ?? []);
  const hasPassed = (name: string): boolean =>
    testsNamed(name, results).length > 0 &&
    testsNamed(name, results).every(({ candidate }) => candidate?.outcome === 'passed');
  if (claimed.length > 0 && claimed.every(hasPassed))
    return answer('confirmed', `Passed on the code as it is now: ${listed(claimed)}.`);
  const failed = runs.find(({ passed }) => passed === false);
  if (failed) return answer('refuted', `The last run of ${failed.check.command} on this code failed.`);
  const passing = runs.filter(({ passed }) => passed);
  if (passing.length === 0)
    return runs.every(({ report }) => report?.verdict === 'no-tests')
      ? answer('refuted', 'A check ran after the last edit, but no test ran in it.')
      : answer(
          'undecided',
          'A check ran after the last edit, but whether it passed is not known. Run it without a pipe.',
        );
  const commands = listed(passing.map(({ check }) => check.command));
  if (claimed.length === 0) {
    const tests = [...new Set(passes.flatMap((each) => each.tests ?? []))];
    return answer(
      'confirmed',
      `After the last edit, ${commands} passed${tests.length > 0 ? `, with these tests and no others: ${listed(tests)}` : ''}.`,
    );
  }
  const lacking = listed(claimed.filter((name) => !hasPassed(name)));
  return passing.every(({ report }) => report)
    ? answer('refuted', `After the last edit, ${commands} passed, but not with ${lacking}.`)
    : answer(
        'undecided',
        `After the last edit, ${commands} passed, but its tests are not listed until it is replayed.`,
      );
}

const replayApart: typeof replayCheck = (request, questions) =>
  apartFromUserRuns(request, (signal) => replayCheck({ ...request, signal }, questions));

/** Confirms or refutes a claim by running the tests, or from the ledger where that knows. Wrong input throws a `UserError`. */
export async function answerClaim(claim: Claim, context: ClaimContext): Promise<ClaimAnswer> {
  const ledger = new Ledger(context.repository);
  const checks = ledger.checks(CHECKS_CONSIDERED);
  const { code, snapshot } = await currentCode(new ObjectStore(context.repository));
  if (claim.kind === 'passes') return judgePassing(claim.tests ?? [], checks, code, ledger);

  const [last] = checks;
  if (claim.kind === 'triggers') {
    if (claim.tests.length === 0) throw new UserError('Name the tests that are said to trigger the bug.');
    const isKnown =
      context.command === undefined &&
      context.base === undefined &&
      last?.code === code &&
      last.state === 'done';
    const known = isKnown ? ledger.report(last.id) : undefined;
    return judgeTriggers(
      claim.tests,
      known ?? (await replayApart({ ...requestFor(context, last), snapshot })),
    );
  }

  const lines = claim.lines.flatMap((place) => parseLines(place, context));
  if (lines.length === 0)
    throw new UserError('Name the lines that the test is said to run, as in src/a.ts:12-20.');
  let answer: ClaimAnswer | undefined;
  // Against itself the candidate has no change, so nothing runs on a base.
  const base = { commit: snapshot.commit, label: 'the working tree', why: 'Only coverage is asked for.' };
  const { reason } = await replayApart(
    { ...requestFor(context, last), snapshot, base },
    { own: async (report, replay) => void (answer = await judgeLines(claim.test, lines, report, replay)) },
  );
  return answer ?? { claim: 'runs', answer: 'undecided', reason };
}
