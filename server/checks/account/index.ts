import {
  isNotable,
  isUntouchedGuard,
  type Account,
  type AccountBrief,
  type AccountTest,
  type DeclaredRefactor,
} from '../../protocol/account';
import type { Finding, WaivedFinding } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import { backsChange, isHollow } from '../../protocol/verdicts';
import { counted } from '../../protocol/wording';
import { applyWaivers } from '../../questions/waivers';
import { finalReport, type AccountFacts, type CheckOfCode } from './facts';
import { openFailures, type OpenFailure } from './failures';
import { accountFindings, accountHunks } from './hunks';
import { accountTests, isBacking } from './tests';

type AccountAnswer = Pick<Account, 'state' | 'text' | 'next' | 'checkId' | 'provisional'>;

const MOST_IN_BRIEF = 200;
const MOST_NAMED = 3;
const LONGEST_NAME = 80;

function quoted(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  return `"${line.length > LONGEST_NAME ? `${line.slice(0, LONGEST_NAME)}…` : line}"`;
}

/** `the new test "a" passes`, `"a" and 2 more tests pass`. */
function subject([first, ...others]: AccountTest[], singular: string, plural: string): string {
  const kind = first?.change && { added: 'the new test ', edited: 'the edited test ' }[first.change];
  const name = `${kind ?? ''}${quoted(first?.name.split(' > ').at(-1) ?? '')}`;
  return others.length > 0 ? `${name} and ${others.length} more ${plural}` : `${name} ${singular}`;
}

function failing({ check }: OpenFailure, tests: AccountTest[]): AccountAnswer {
  const named = tests.filter(({ verdict }) => verdict === 'failing');
  return {
    state: 'failing',
    text: `Not backed: ${named.length > 0 ? subject(named, 'fails', 'fail') : `${quoted(check.command)} failed`} on this code.`,
    next: { kind: 'fix-failure', text: 'Make it pass, and run it again.' },
    checkId: named[0]?.checkId ?? check.id,
  };
}

function backed(backing: AccountTest[], checks: CheckOfCode[]): AccountAnswer {
  const lasting = backing.filter(({ checkId }) => !checks.find(({ id }) => id === checkId)?.isThrowaway);
  const [counts, noun] = lasting.length > 0 ? [lasting, 'test'] : [backing, 'script'];
  const evidence = counts.filter(({ verdict }) => verdict === 'evidence');
  const isRestLeft =
    checks.some(({ report }) => report?.isPartial) &&
    checks.every(({ report, isSubset }) => !report || isSubset);
  const keep = 'Its only evidence is a script that is not among the tests. Keep it as a test.';
  return {
    state: 'backed',
    text:
      (evidence.length > 0
        ? `Backed by ${counted(evidence.length, noun)} that failed before this change.`
        : `Backed by ${counted(counts.length, noun)} of the new code.`) +
      (isRestLeft ? ' The other test files were not replayed.' : ''),
    ...(lasting.length === 0 && { next: { kind: 'keep-script', text: keep } }),
    checkId: (evidence[0] ?? counts[0])?.checkId,
  };
}

function hollow(tests: AccountTest[], check: CheckOfCode): AccountAnswer {
  const idle = tests.filter(({ verdict }) => verdict && backsChange(verdict));
  const own = tests.filter(({ change, verdict }) => change && verdict === 'guard');
  const notRun = tests.filter(({ checkId }) => !checkId);
  const answer = { state: 'hollow', checkId: (idle[0] ?? own[0])?.checkId ?? check.id } as const;
  if (idle[0]) {
    const why = idle[0].backsNothingBecause ?? 'The tests still pass when its body is emptied.';
    return {
      ...answer,
      text: `Not backed: ${subject(idle, 'fails', 'fail')} without the change, but nothing checks what the change does. ${why}`,
      next: { kind: 'write-test', text: 'Add a test that asserts on what the changed code does.' },
    };
  }
  const skipped = tests.filter(({ change, candidate }) => change && candidate?.outcome === 'skipped');
  const found = tests.some(({ verdict }) => verdict) ? 'no test failed before this change' : 'no test ran';
  const facts = [
    own.length > 0 ? `${subject(own, 'passes', 'pass')} without the change too` : found,
    ...(skipped.length > 0 ? [`${subject(skipped, 'was', 'were')} skipped here`] : []),
  ];
  const text = `Not backed: ${facts.join(', and ')}.`;
  if (notRun.length > 0)
    return {
      ...answer,
      text,
      next: { kind: 'run-tests', text: `Run the rest: ${subject(notRun, 'has', 'have')} not been replayed.` },
    };
  const advice = 'Add a test that fails without the change. Guards are enough for a refactor.';
  return { ...answer, text, next: { kind: 'write-test', text: advice } };
}

/** A refactor needs no evidence, but it does need tests that pass. */
function guarded({ reason, source }: DeclaredRefactor, passing: AccountTest[]): AccountAnswer {
  return {
    state: 'no-change',
    text: `Nothing to prove: ${source} declares a refactor (${quoted(reason)}), guarded by ${counted(passing.length, 'test')}.`,
    checkId: passing[0]?.checkId,
  };
}

/** Said wherever the answer is, so that no waiver is silent. */
function asides(waived: WaivedFinding[], refused: string[]): string[] {
  const named = [
    ...new Set(waived.map(({ kind, file, waiver }) => `${kind} in ${file} (${quoted(waiver.reason)})`)),
  ];
  const listed = (items: string[]): string =>
    items.slice(0, MOST_NAMED).join(', ') +
    (items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : '');
  return [
    ...(named.length > 0 ? [`Waived: ${listed(named)}.`] : []),
    ...(refused.length > 0 ? [`probative.json on the base refuses ${listed(refused)}.`] : []),
  ];
}

function replaying({ id: checkId }: CheckOfCode, tests: AccountTest[]): AccountAnswer {
  const early = tests.filter(({ provisional }) => provisional);
  if (early.length === 0)
    return { state: 'replaying', text: 'Replaying a check on the pre-fix code…', checkId };
  const failing = early.filter(({ verdict }) => verdict && backsChange(verdict));
  const soFar = failing.length > 0 ? subject(failing, 'fails', 'fail') : 'no test fails';
  return {
    state: 'replaying',
    text: `So far ${soFar} without the change. The confirming runs are still to come.`,
    provisional: failing.length > 0 ? 'backed' : 'hollow',
    checkId,
  };
}

/** Why it is not known whether a test backs the change. A run that could not be judged counts only until another is. */
function doubtAbout(
  tests: AccountTest[],
  checks: CheckOfCode[],
): Pick<AccountAnswer, 'text' | 'checkId'> | undefined {
  const isUnjudged = ({ verdict }: AccountTest): boolean => verdict === 'flaky' || verdict === 'inconclusive';
  const isAnyJudged = tests.some((test) => test.verdict && !isUnjudged(test));
  const ranAsCommand = ({ checkId }: AccountTest): boolean =>
    checks.some(({ id, report }) => id === checkId && report?.runners.length === 0);
  const test = tests.find((each) => isUnjudged(each) && !(isAnyJudged && ranAsCommand(each)));
  if (test)
    return {
      text: `Not known: the replay was ${test.verdict}. ${quoted(test.name)}: ${test.reason}`,
      checkId: test.checkId,
    };
  const causeOf = (check: CheckOfCode): string | undefined =>
    finalReport(check)?.verdict === 'inconclusive' ? check.report?.reason : check.obstacle;
  const stopped = isAnyJudged ? undefined : checks.find(causeOf);
  return (
    stopped && { text: `Not known: the replay was inconclusive. ${causeOf(stopped)}`, checkId: stopped.id }
  );
}

function answerTo(facts: AccountFacts, failures: OpenFailure[], known: AccountTest[]): AccountAnswer {
  const checks = facts.checks.filter(({ isAtBase }) => isAtBase);
  const tests = known.filter(({ provisional }) => !provisional);
  if (failures[0]) return failing(failures[0], tests);
  if (!facts.hasChange)
    return { state: 'no-change', text: 'Nothing to prove: there is no change that a test could notice.' };
  if (tests.some(isBacking)) return backed(tests.filter(isBacking), checks);

  const refactor = facts.declarations?.refactor;
  const passing = tests.filter(({ verdict }) => verdict && (verdict === 'guard' || backsChange(verdict)));
  if (refactor && passing.length > 0 && !tests.some(({ verdict }) => verdict === 'flaky'))
    return guarded(refactor, passing);

  const pending = checks.find(({ isPending }) => isPending);
  if (pending) return replaying(pending, known);
  const doubt = doubtAbout(tests, checks);
  if (doubt)
    return {
      state: 'undecided',
      ...doubt,
      next: { kind: 'remove-cause', text: 'Remove the cause, and run the tests again.' },
    };
  const judged = checks.find((check) => {
    const verdict = finalReport(check)?.verdict;
    return verdict && (isHollow(verdict) || tests.some((test) => test.verdict && test.checkId === check.id));
  });
  if (judged) return hollow(tests, judged);
  return {
    state: 'unchecked',
    text: 'Not backed yet: no check has been replayed on the code as it is now.',
    next: { kind: 'run-tests', text: 'Run the tests.' },
  };
}

/** That no test notices a part of a refactor is as it should be. That a caller would is an error. */
function inRefactor(finding: Finding): Finding[] {
  if (finding.kind !== 'untested-behaviour') return finding.kind === 'unproven-change' ? [] : [finding];
  const message = `The change is declared a refactor, but behaviour changed: ${finding.message}`;
  return finding.breaksCallers ? [{ ...finding, severity: 'error', message }] : [];
}

/** The one answer about a change. It is a pure function, and facts only add up: no later run takes an earlier one's away. */
export function accountOf(facts: AccountFacts): Account {
  const failures = openFailures(facts.checks);
  const tests = accountTests(facts, failures);
  const hunks = accountHunks(facts, tests);
  const { refactor, waivers = [], refused = [] } = facts.declarations ?? {};
  const all = [...(facts.findings ?? []), ...accountFindings(facts, hunks)];
  const found = refactor ? all.flatMap(inRefactor) : all;
  const { findings, waived } = applyWaivers(found, waivers);
  const answer = answerTo(facts, failures, tests);
  const isUnsaid = refactor && !(answer.state === 'no-change' && facts.hasChange);
  const declared = isUnsaid
    ? [`A refactor is declared by ${refactor.source} (${quoted(refactor.reason)}).`]
    : [];
  const mayAgree =
    (answer.state === 'hollow' || answer.state === 'no-change') &&
    !all.some(({ kind }) => kind === 'untested-behaviour');
  const searches = facts.checks.flatMap(
    (check) => (mayAgree && check.isAtBase ? finalReport(check)?.examination?.search : undefined) ?? [],
  );
  const agreedInputs = searches.find(({ agreed }) => agreed)?.agreed;
  const agreement = agreedInputs
    ? [`Both versions agreed on ${counted(agreedInputs, 'made-up input')}; they may differ on others.`]
    : searches.length > 0 && searches.every(({ isOutOfTime }) => isOutOfTime)
      ? ['The search for an input that shows the change needs more time: run `probative check --search`.']
      : [];
  return {
    ...answer,
    agreedInputs,
    text: [answer.text, ...agreement, ...declared, ...asides(waived, refused)].join(' '),
    base: facts.base,
    hasChange: facts.hasChange,
    checkIds: facts.checks.filter(({ isAtBase }) => isAtBase).map(({ id }) => id),
    tests,
    hunks,
    findings,
    waived,
    waivers,
    refactor,
    refused,
  };
}

/** A replay that has just been made, as a check of its code. */
export function checkOfReport(report: ReplayReport, id: string): CheckOfCode {
  return {
    id,
    steps: report.replayed,
    command: report.command,
    isAtBase: true,
    report,
    reportedAt: Date.now(),
  };
}

export function briefOf({ tests, hunks, findings, waivers, ...rest }: Account): AccountBrief {
  const notable = tests.filter(isNotable);
  return {
    ...rest,
    tests: notable.slice(0, MOST_IN_BRIEF).map(({ base, candidate, gold, ...test }) => test),
    untouchedGuards: tests.filter(isUntouchedGuard).length,
    moreTests: Math.max(0, notable.length - MOST_IN_BRIEF),
  };
}
