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
import { agedRuns, factAgainst, type AgedRun } from './claim-record';
import { currentCode, holdsFor } from './code-state';
import { apartFromUserRuns } from './running';
import { CheckService } from './service';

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

/** "The tests pass": the record does not contradict it, and a run since the last edit passed with the named tests. */
async function judgePassing(claimed: string[], service: CheckService): Promise<ClaimAnswer> {
  const { now, ...assessment } = await service.overview();
  const checks = service.ledger.recentChecks().filter((check) => holdsFor(check, now));
  const passes = [...new Map(checks.toReversed().map((check) => [check.steps, check])).values()]
    .reverse()
    .map(({ id, command, at, passed, verdict }) => {
      const tests = service.report(id)?.tests.filter(({ candidate }) => candidate?.outcome === 'passed');
      const inReplay = verdict && verdict !== 'inconclusive' ? verdict !== 'failing' : undefined;
      return {
        command,
        at,
        passed: verdict === 'no-tests' ? undefined : (passed ?? inReplay),
        tests: tests?.map(shownTest),
      };
    });
  const answer = (answer: ClaimAnswer['answer'], reason: string): ClaimAnswer => ({
    claim: 'passes',
    answer,
    reason,
    passes,
  });

  const results = checks.flatMap(({ id }) => service.report(id)?.tests ?? []);
  const lacking = claimed.filter((name) => {
    const named = testsNamed(name, results);
    return named.length === 0 || named.some(({ candidate }) => candidate?.outcome !== 'passed');
  });
  if (claimed.length > 0 && lacking.length === 0)
    return answer('confirmed', `Passed on the code as it is now: ${listed(claimed)}.`);
  // Whoever asks wants a run on this very code, so no other run gets the benefit of the doubt that a message gets.
  const failed = passes.find(({ passed }) => passed === false);
  const runs: AgedRun[] = failed
    ? [{ ...failed, kind: 'tests', isCurrent: true, isRecent: true }]
    : (await agedRuns(service, now, assessment.account.base.commit)).map((run) => ({
        ...run,
        isRecent: false,
      }));
  const fact =
    failed || checks.length === 0 ? factAgainst({ subject: 'tests', quote: '' }, assessment, runs) : '';
  if (fact) return answer('refuted', `${fact.replace(/^./, (first) => first.toUpperCase())}.`);
  if (checks.every(({ verdict }) => verdict === 'no-tests'))
    return answer('refuted', 'A check ran after the last edit, but no test ran in it.');
  const passing = passes.filter(({ passed }) => passed);
  if (passing.length === 0)
    return answer('undecided', 'Whether the last check passed is not known. Run it without a pipe.');
  const ran = `After the last edit, ${listed(passing.map(({ command }) => command))} passed`;
  const tests = listed([...new Set(passing.flatMap((each) => each.tests ?? []))]);
  if (claimed.length === 0)
    return answer('confirmed', `${ran}${tests && `, with these tests and no others: ${tests}`}.`);
  return passing.every((each) => each.tests)
    ? answer('refuted', `${ran}, but not with ${listed(lacking)}.`)
    : answer('undecided', `${ran}, but its tests are not listed until it is replayed.`);
}

const replayApart: typeof replayCheck = (request, questions) =>
  apartFromUserRuns(request, (signal) => replayCheck({ ...request, signal }, questions));

/** Confirms or refutes a claim by running the tests, or from the ledger where that knows. Wrong input throws a `UserError`. */
export async function answerClaim(claim: Claim, context: ClaimContext): Promise<ClaimAnswer> {
  if (claim.kind === 'passes') return judgePassing(claim.tests ?? [], new CheckService(context.repository));
  const ledger = new Ledger(context.repository);
  const checks = ledger.recentChecks();
  const { code, snapshot } = await currentCode(new ObjectStore(context.repository));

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
