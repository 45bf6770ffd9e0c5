// The words for an assessment. Every surface takes them from here, and no code reads them back.
import { plainLine, plainText } from '../platform/text';
import {
  countParts,
  isNotable,
  isUntouchedGuard,
  offeredTestOf,
  reasonOf,
  type AccountBrief,
  type AccountTest,
  type Assessment,
  type NextStep,
  type RecordedRun,
  type Outcome,
  type Reason,
} from '../protocol/account';
import { offeredCode, type Finding, type OfferedTest } from '../protocol/findings';
import { VARYING, type OutputDifference } from '../protocol/replay';
import { counted } from '../protocol/wording';

const MOST_IN_BRIEF = 200;
const MOST_NAMED = 3;
const LONGEST_PRINTED = 160;
const FINDINGS_LISTED = 5;
const WEAK_ASSERTIONS = {
  snapshot: 'a snapshot that was written from the new code',
  'mock-calls': 'the calls that a mock received',
};
const HOW_TO_SET = 'Set "command" in probative.json, or give one after "--".';

/** Advice that names a command of the CLI, which a user of the editor may not have. The editor offers a button. */
const EDITOR_ADVICE: Partial<Record<NextStep['kind'], string>> = {
  examine: 'Examine the change, which also tries the tests on wrong versions of it.',
  'keep-script': "Keep what the script shows as one of the project's tests.",
};

export const OUTCOME_LABELS: Record<Outcome, string> = {
  passed: 'Passed',
  failed: 'Failed',
  undecided: 'Undecided',
};

/** The project's text, shortened and quoted so that it can't pass for ours. */
export const quoted = (text: string): string => JSON.stringify(plainLine(text, 100));

export function listed(items: string[]): string {
  const more = items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : '';
  return items.slice(0, MOST_NAMED).join(', ') + more;
}

/** The lines in which a script's output differs. Each is quoted, so that it can't pass for our words. */
export function differenceLines(difference: OutputDifference | undefined, most: number): string[] {
  const side = (label: string, lines: string[]): string[] => [
    `${lines.length > 0 ? 'Printed' : 'Nothing is printed'} only ${label}${lines.length > 0 ? ':' : '.'}`,
    ...lines.slice(0, most).map((line) => `  ${JSON.stringify(plainText(line).slice(0, LONGEST_PRINTED))}`),
    ...(lines.length > most ? ['  and more'] : []),
  ];
  if (!difference) return [];
  const { before, after } = difference;
  const isMasked = [...before, ...after].some((line) => line.includes(VARYING));
  return [
    ...side('before the change', before),
    ...side('with the change', after),
    ...(isMasked ? [`"${VARYING}" stands for what varies from run to run.`] : []),
  ];
}

/** Such as `the new test "a" passes` and `"a" and 2 more pass`. */
function testsDo([first, ...others]: AccountTest[], singular: string, plural: string): string {
  const kind = first?.change && { added: 'the new test ', edited: 'the edited test ' }[first.change];
  const name = `${kind ?? ''}${quoted(first?.name.split(' > ').at(-1) ?? '')}`;
  return others.length > 0 ? `${name} and ${others.length} more ${plural}` : `${name} ${singular}`;
}

/**
 * How much of the change the tests check, such as "Tests check 2 of 9 changed functions; 1 is only run and 6 are never
 * run". No test can notice a refactor, so there it says how much they run. Undefined before the examination.
 */
export function extentOf(assessment: Assessment): AccountBrief['extent'] {
  const { parts } = assessment.account;
  if (parts.length === 0) return undefined;
  const { checked, onlyRun, neverRun, notExamined } = countParts(parts);
  const unknown = parts.filter(({ reachUnknown }) => reachUnknown).length;
  const isRefactor = reasonOf(assessment, 'refactor') !== undefined;
  const [verb, count] = isRefactor ? ['run', checked + onlyRun - unknown] : ['check', checked];
  const whole = counted(parts.length, parts.every(({ name }) => name) ? 'changed function' : 'changed part');
  const gaps = isRefactor ? 0 : parts.filter(({ hasGap }) => hasGap).length;
  const others: [number, string][] = [
    [isRefactor ? 0 : onlyRun - unknown, 'only run'],
    [unknown, 'at most run'],
    [neverRun, 'never run'],
    [notExamined, 'not examined'],
  ];
  const rest = others.flatMap(([many, label]) => (many > 0 ? `${counted(many, 'is', 'are')} ${label}` : []));
  return {
    short: `${count}/${parts.length} ${isRefactor ? 'run' : 'checked'}`,
    text: `Tests ${verb} ${count} of ${whole}${gaps > 0 ? ` (${gaps} only in part)` : ''}${rest.length > 0 ? `; ${rest.join(', ').replace(/, (?=[^,]*$)/, ' and ')}` : ''}`,
  };
}

export function sentenceOf(reason: Reason, { outcome, account }: Assessment): string {
  switch (reason.kind) {
    case 'findings': {
      const counts = (['error', 'warning'] as const).flatMap((severity) => {
        const { length } = reason.findings.filter((finding) => finding.severity === severity);
        return length > 0 ? counted(length, severity) : [];
      });
      return `The change has ${counts.join(' and ')} to fix.`;
    }
    case 'failing':
      return `Not backed: ${reason.tests.length > 0 ? testsDo(reason.tests, 'fails', 'fail') : `${quoted(reason.command)} failed`} on this code.`;
    case 'no-change':
      return `No code that a test could check has changed since ${plainLine(account.base.label, 80)}.`;
    case 'refactor':
      return `No new test is needed: ${reason.refactor.source} declares a refactor (${quoted(reason.refactor.reason)}), guarded by ${counted(reason.guards, 'test')}.`;
    case 'dependencies':
      return 'No new test is needed: of all that a test could check, only dependencies changed, and the tests pass with the installed packages.';
    case 'dependencies-untested':
      return 'Dependencies changed, and the tests have not run since.';
    case 'untested':
      return `Not tested: ${reason.declaration.source} declares that the change needs no test (${quoted(reason.declaration.reason)}).`;
    case 'backed': {
      const which =
        reason.tests[0]?.verdict === 'evidence' ? 'that failed before this change' : 'of the new code';
      const rest = reason.isPartial ? ' The other test files were not replayed.' : '';
      return `${outcome === 'passed' ? 'Backed by' : 'Apart from that, it has'} ${counted(reason.tests.length, 'test')} ${which}.${rest}`;
    }
    case 'shown':
      return reason.isReplaying
        ? `Shown only by ${counted(reason.scripts, 'throwaway script')} so far: no test was added, and the old ones are still being replayed.`
        : `Shown only by ${counted(reason.scripts, 'throwaway script')}: no lasting test covers this change.`;
    case 'replaying':
      return reason.unexamined.length > 0
        ? `Examining the change: ${testsDo(reason.unexamined, 'fails', 'fail')} without it…`
        : 'Replaying a check on the code from before the change…';
    case 'unexamined':
      return `Not examined: ${testsDo(reason.tests, 'fails', 'fail')} without the change, but whether that depends on what the changed code does is not known. ${reason.cause ?? ''}`.trim();
    case 'unjudged': {
      const { test, cause, guess } = reason;
      const guessed = guess ? ` The command ${quoted(guess.command)} was guessed from ${guess.source}.` : '';
      return `The replay was ${test?.verdict ?? 'inconclusive'}. ${test ? `${quoted(test.name)}: ` : ''}${cause}${guessed}`;
    }
    case 'refuted':
      return `Not backed: ${testsDo(reason.tests, 'fails', 'fail')} without the change, but nothing checks what the change does. ${reason.tests[0]?.backsNothingBecause ?? ''}`.trim();
    case 'no-evidence': {
      const { guards, skipped } = reason;
      const found =
        guards.length > 0
          ? `${testsDo(guards, 'passes', 'pass')} without the change too`
          : 'no test failed before this change';
      return `Not backed: ${found}${skipped.length > 0 ? `, and ${testsDo(skipped, 'was', 'were')} skipped here` : ''}.`;
    }
    case 'no-test-ran':
      return `Not backed: ${quoted(reason.command)} ran no test.${reason.output ? ` It printed ${quoted(reason.output)}.` : ''}`;
    case 'no-command':
      return 'Not backed: production code changed, and no test command was found.';
    case 'unchecked':
      return 'Not backed yet. No test run has been replayed on the code as it is now.';
    case 'mostly-unrun':
      return `No replayed test runs ${listed(reason.functions.map(({ name = '', file }) => `${quoted(name)} in ${plainLine(file, 100)}`))}.`;
    case 'only-mocked':
      return `The tests only mock the changed code in ${listed(reason.files.map((file) => plainLine(file, 100)))}.`;
    case 'weak-evidence':
      return `The evidence is only ${reason.assertions.map((kind) => WEAK_ASSERTIONS[kind]).join(' and ')}.`;
    case 'interrupted':
      return 'The gate was interrupted, so this is only what it had found by then.';
    case 'inputs-agreed':
      return `Both versions agreed on ${counted(reason.inputs, 'made-up input')}; they may differ on others.`;
    case 'search-out-of-time':
      return 'The search for an input that shows the change needs more time: run `probative check --search`.';
  }
}

export const CHECK_NAMES = { tests: 'tests', types: 'type check', lint: 'linter', build: 'build' };

export function otherCheckSentence({ kind, command, passed, isCurrent }: RecordedRun): string {
  const name = `The ${CHECK_NAMES[kind as keyof typeof CHECK_NAMES]}`;
  if (!isCurrent) return `${name} ran before the last edit.`;
  if (passed === undefined) return `${name} ran, with an unknown result.`;
  return passed ? `${name} passed.` : `${name} failed (${quoted(command)}).`;
}

/** The answer and its reasons. Declarations and waivers are always named, so that none takes effect in silence. */
export function summaryOf(assessment: Assessment): string {
  const { refactor, untested, waived, refused, otherChecks } = assessment.account;
  const waivers = new Set(
    waived.map(({ kind, file, waiver }) => `${kind} in ${file} (${quoted(waiver.reason)})`),
  );
  const sentences = assessment.reasons.map((reason) => sentenceOf(reason, assessment));
  const extent = extentOf(assessment);
  // The counts follow the answer of the tests, which only the findings precede.
  if (extent) sentences.splice(reasonOf(assessment, 'findings') ? 2 : 1, 0, `${extent.text}.`);
  return [
    ...sentences,
    ...otherChecks.map(otherCheckSentence),
    refactor &&
      !reasonOf(assessment, 'refactor') &&
      `A refactor is declared by ${refactor.source} (${quoted(refactor.reason)}).`,
    untested &&
      !reasonOf(assessment, 'untested') &&
      `It is declared untested by ${untested.source} (${quoted(untested.reason)}).`,
    waivers.size > 0 && `Waived: ${listed([...waivers])}.`,
    refused.length > 0 && `probative.json, as it was before the change, refuses ${listed(refused)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function adviceOnTest(assessment: Assessment): string {
  if (assessment.account.refactor) return 'A refactor needs tests that pass. Add one that runs this code.';
  if (reasonOf(assessment, 'refuted')) return 'Add a test that asserts on what the changed code does.';
  if (reasonOf(assessment, 'no-command')) return `Add a test. ${HOW_TO_SET}`;
  const { refused } = assessment.account;
  const ifRefactor =
    ' If none can, say why in the commit trailer "Probative-Refactor: REASON" or "Probative-Untested: REASON".';
  return `Add a test that fails without the change.${refused.length > 0 ? '' : ifRefactor}`;
}

/** Returns undefined if there is nothing to do. */
export function nextStepOf(assessment: Assessment): string | undefined {
  const notRun = reasonOf(assessment, 'no-evidence')?.notRun;
  switch (assessment.account.next) {
    case 'run-tests':
      return notRun ? `Run the rest: ${testsDo(notRun, 'has', 'have')} not been replayed.` : 'Run the tests.';
    case 'write-test':
      return adviceOnTest(assessment);
    case 'examine':
      return 'Run `probative check`, which also tries the tests on wrong versions of the change.';
    case 'keep-script':
      return offeredTestOf(assessment.account)
        ? 'Keep the test that was made from the script: `probative status` prints it.'
        : EDITOR_ADVICE['keep-script'];
    case 'fix-failure':
      return 'Make it pass, and run it again.';
    case 'fix-findings':
      return 'Fix what was found, or waive it with a reason.';
    case 'remove-cause':
      return reasonOf(assessment, 'unjudged')?.guess
        ? `Check that the project's dependencies are installed. ${HOW_TO_SET}`
        : 'Remove the cause, and run the tests again.';
    case undefined:
      return undefined;
  }
}

/** The summary and the next step as one paragraph. */
export const conclusionOf = (assessment: Assessment): string =>
  [summaryOf(assessment), nextStepOf(assessment)].filter(Boolean).join(' ');

/** The code is indented, so that it can't pass for our words. */
export function offerLines(test: OfferedTest | undefined): string[] {
  if (!test) return [];
  const code = plainText(offeredCode(test)).replace(/^/gm, '    ');
  return [`The offered test, replayed but not written, for ${quoted(test.file)}:`, code];
}

/** A few findings, with errors first and minor ones last, and then the tests that they offer. */
export function findingLines(all: Finding[], { withHints = false } = {}): string[] {
  const rank = ({ severity, isMinor }: Finding): number =>
    Number(severity !== 'error') + Number(isMinor === true);
  const findings = all
    .filter(({ severity }) => withHints || severity !== 'hint')
    .sort((a, b) => rank(a) - rank(b));
  const shown = findings.slice(0, FINDINGS_LISTED);
  return [
    ...shown.map(
      ({ file, line, message }) =>
        `- ${file === '-' ? '' : `${plainLine(file, 400)}:${line}: `}${plainLine(message, 400)}`,
    ),
    ...(findings.length > shown.length ? [`- and ${findings.length - shown.length} more`] : []),
    ...shown.flatMap(({ test }) => offerLines(test)),
  ];
}

export function briefOf(assessment: Assessment): AccountBrief {
  const { tests, hunks, parts, findings, waivers, next, ...rest } = assessment.account;
  const notable = tests.filter(isNotable);
  const reasons = assessment.reasons.filter(({ kind }) => kind !== 'search-out-of-time');
  return {
    ...rest,
    outcome: assessment.outcome,
    text: summaryOf({ ...assessment, reasons }),
    needsLongerSearch: reasons.length < assessment.reasons.length,
    extent: extentOf(assessment),
    next: next && { kind: next, text: EDITOR_ADVICE[next] ?? nextStepOf(assessment) ?? '' },
    tests: notable.slice(0, MOST_IN_BRIEF).map(({ base, candidate, gold, ...test }) => test),
    untouchedGuards: tests.filter(isUntouchedGuard).length,
    moreTests: Math.max(0, notable.length - MOST_IN_BRIEF),
  };
}
