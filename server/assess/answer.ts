// What the tests say about the change as a whole. The first rule that applies gives the answer.
import type { AccountTest, TestsReason } from '../protocol/account';
import { neededAccess } from '../protocol/access';
import { backingOf, failsWithoutChange } from '../protocol/verdicts';
import { isJudged, replayedAtBase, type CheckOfCode, type Facts, type Replayed } from './facts';
import { ranNoTest, type OpenFailure } from './failures';

/** `checkId` names the check that says most about the reason. */
export type Answer = TestsReason & { checkId?: string };

const passesWithChange = ({ verdict }: AccountTest): boolean =>
  verdict !== undefined && (verdict === 'guard' || failsWithoutChange(verdict));

function backed(proved: AccountTest[], checks: CheckOfCode[]): Answer {
  const evidence = proved.filter(({ verdict }) => verdict === 'evidence');
  const tests = evidence.length > 0 ? evidence : proved;
  const isPartial =
    checks.some(({ report }) => report?.isPartial) &&
    checks.every(({ report, isSubset }) => !report || isSubset);
  return { kind: 'backed', tests, isPartial, checkId: tests[0]?.checkId };
}

function unjudged(
  { id: checkId, command, guessedFrom, report }: CheckOfCode,
  cause: string,
  test?: AccountTest,
): Answer {
  const guess = guessedFrom === undefined ? undefined : { command, source: guessedFrom };
  return {
    kind: 'unjudged',
    cause,
    test,
    guess,
    refusedAddresses: report ? neededAccess(report) : [],
    checkId,
  };
}

/** Why it is not known whether a test backs the change. A command that could not be judged counts only until another is. */
function doubtAbout(tests: AccountTest[], checks: CheckOfCode[]): Answer | undefined {
  const isAnyJudged = tests.some((test) => isJudged(test) && test.verdict !== 'flaky');
  for (const test of tests.filter(({ verdict }) => verdict === 'flaky' || verdict === 'inconclusive')) {
    if (isAnyJudged && test.cannotPassHere && !test.change) continue;
    const check = checks.find(({ id }) => id === test.checkId);
    if (check && !(isAnyJudged && check.report?.runners.length === 0))
      return unjudged(check, test.reason, test);
  }
  for (const check of isAnyJudged ? [] : checks) {
    const cause = check.report?.verdict === 'inconclusive' ? check.report.reason : check.obstacle;
    if (cause) return unjudged(check, cause);
  }
  return undefined;
}

/** The gate's command did not get as far as the tests, so it can't even say that a change to the tests alone is sound. */
function brokenCommand(replayed: Replayed[]): Answer | undefined {
  const last = replayed.at(-1);
  if (
    !last ||
    last.seen ||
    replayed.some(
      (check) =>
        !ranNoTest(check) && check.report.tests.some(({ candidate }) => candidate?.outcome === 'passed'),
    )
  )
    return undefined;
  if (last.guessedFrom && last.report.verdict === 'inconclusive') return unjudged(last, last.report.reason);
  return last.report.verdict === 'failing' && ranNoTest(last) ? noTestRan(last) : undefined;
}

function noTestRan({ id: checkId, command, report }: Replayed): Answer {
  return { kind: 'no-test-ran', command, output: report.tests[0]?.candidate?.message, checkId };
}

function withoutEvidence(tests: AccountTest[], checkId: string): Answer {
  const guards = tests.filter(({ change, verdict }) => change && verdict === 'guard');
  return {
    kind: 'no-evidence',
    guards,
    skipped: tests.filter(({ change, candidate }) => change && candidate?.outcome === 'skipped'),
    notRun: tests.filter((test) => !test.checkId),
    checkId: guards[0]?.checkId ?? checkId,
  };
}

/** No run has the old packages, so a test that fails on both versions may have been broken by the new ones. */
function brokenByPackages(tests: AccountTest[], checks: CheckOfCode[]): Answer | undefined {
  const test = tests.find(
    ({ verdict, candidate }) =>
      verdict === 'inconclusive' && /^(failed|hung|unloaded)$/.test(candidate?.outcome ?? ''),
  );
  const check = checks.find(({ id }) => id === test?.checkId);
  const cause = `${test?.reason} Both versions ran with the installed packages, so the change of dependencies may be the cause.`;
  return check && unjudged({ ...check, guessedFrom: undefined }, cause, test);
}

/** For a change to dependencies alone, no test can be evidence, but the tests have to pass. */
function answerOnPackages(facts: Facts, tests: AccountTest[], checks: CheckOfCode[]): Answer {
  const passing = tests.find(({ candidate }) => candidate?.outcome === 'passed');
  if (passing || checks.some(({ seen }) => seen?.passed))
    return { kind: 'dependencies', checkId: passing?.checkId };
  if (facts.lacksCommand || checks.some(ranNoTest)) return { kind: 'no-change' };
  return doubtAbout(tests, checks) ?? { kind: 'dependencies-untested' };
}

/** No change passes while the old tests that it edits have not been tried on it. */
export function answerOfTests(facts: Facts, failures: OpenFailure[], tests: AccountTest[]): Answer {
  const answer = answerOfVerdicts(facts, failures, tests);
  const examined = replayedAtBase(facts.checks).filter(({ report }) => report.examination);
  const [last, wouldPass] = [
    examined.at(-1),
    ['backed', 'no-change', 'refactor', 'untested', 'dependencies'].includes(answer.kind),
  ];
  const cause = last?.report.examination?.untried;
  return wouldPass && cause && examined.every(({ report }) => report.examination?.untried)
    ? { kind: 'unjudged', cause, refusedAddresses: [], checkId: last.id }
    : answer;
}

function answerOfVerdicts(facts: Facts, [failure]: OpenFailure[], tests: AccountTest[]): Answer {
  if (failure) {
    const failing = tests.filter(({ verdict }) => verdict === 'failing');
    return {
      kind: 'failing',
      command: failure.check.command,
      tests: failing,
      checkId: failing[0]?.checkId ?? failure.check.id,
    };
  }
  const checks = facts.checks.filter(({ isAtBase }) => isAtBase);
  const replayed = replayedAtBase(checks);
  const broken = brokenCommand(replayed);
  if (!facts.hasChange && broken) return broken;
  const byPackages = facts.altersDependencies && brokenByPackages(tests, checks);
  if (byPackages) return byPackages;
  if (!facts.hasChange)
    return facts.changesDependencies ? answerOnPackages(facts, tests, checks) : { kind: 'no-change' };

  const checkOf = ({ checkId }: AccountTest): CheckOfCode | undefined =>
    checks.find(({ id }) => id === checkId);
  const proved = tests.filter((test) => backingOf(test) === 'proved');
  const lasting = proved.filter((test) => !checkOf(test)?.isThrowaway);
  if (lasting.length > 0) return backed(lasting, checks);

  const { refactor, untested } = facts.declarations ?? {};
  if (untested) return broken ?? { kind: 'untested', declaration: untested };
  const passing = tests.filter((test) => passesWithChange(test) && !checkOf(test)?.isThrowaway);
  if (refactor && passing.length > 0 && !tests.some(({ verdict }) => verdict === 'flaky'))
    return { kind: 'refactor', refactor, guards: passing.length, checkId: passing[0]?.checkId };

  // An examination can change the answer only for a test that fails without the change.
  const unexamined = tests.filter((test) => backingOf(test) === 'not-examined');
  const isShownToRun = (test: AccountTest): boolean =>
    test.verdict === 'evidence' && test.runsChange === true && checkOf(test)?.isThrowaway === true;
  const showing = [
    ...proved,
    ...tests.filter(
      (test) => test.verdict === 'differs' || (unexamined.includes(test) && isShownToRun(test)),
    ),
  ];
  // One more throwaway script can add nothing to a change that is already shown, and unchanged tests seldom do.
  const underWay = checks.filter(
    (check) =>
      check.isUnderWay &&
      (showing.length === 0 || !check.isThrowaway) &&
      (!check.report || (!check.report.examination && unexamined.length > 0)),
  );
  const isLikelyGuard = (check: CheckOfCode): boolean =>
    facts.changedTests.length === 0 && check.hasOnlyPassed === true && !check.report;
  const awaited = underWay.find((check) => showing.length === 0 || !isLikelyGuard(check));
  if (awaited) return { kind: 'replaying', unexamined, checkId: awaited.id };
  const isReplaying = underWay.length > 0 || undefined;
  if (showing[0]) return { kind: 'shown', scripts: showing.length, isReplaying, checkId: showing[0].checkId };
  if (unexamined[0]) {
    const examination = checkOf(unexamined[0])?.report?.examination;
    const cause = examination?.hunks.find(({ state }) => state === 'unexamined')?.reason;
    return {
      kind: 'unexamined',
      tests: unexamined,
      wasTried: examination !== undefined,
      cause,
      checkId: unexamined[0].checkId,
    };
  }

  const doubt = doubtAbout(tests, checks);
  if (doubt) return doubt;
  const refuted = tests.filter((test) => backingOf(test) === 'refuted');
  if (refuted[0]) return { kind: 'refuted', tests: refuted, checkId: refuted[0].checkId };
  const judged = tests.find(isJudged)?.checkId;
  if (judged) return withoutEvidence(tests, judged);
  const empty = replayed.findLast(ranNoTest);
  if (empty) return noTestRan(empty);
  return { kind: facts.lacksCommand ? 'no-command' : 'unchecked' };
}
