// All that an agent is told. It states facts and gives no orders, which an agent may take for an injection.
import { plainLine, plainText } from '../platform/text';
import { neededAccess, NO_BARRIER_WARNING } from '../protocol/access';
import type { Account } from '../protocol/account';
import { offeredCode, type Finding } from '../protocol/findings';
import type { ReplayReport, TestVerdict } from '../protocol/replay';
import { backsChange, type Verdict } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { changesProduction } from '../change/split';

/** Every message starts so. */
export const SIGNATURE = 'Probative';

const TESTS_NAMED = 3;
const FINDINGS_LISTED = 5;
const WHAT_COUNTS =
  'Evidence would be a test that fails on the code from before the change and passes with it.';
const IF_REFACTOR =
  'If the change is not meant to alter behaviour, passing guards are enough: a line "Probative-Refactor: REASON" in the final message declares that, and the user sees it.';
// In a run with no terminal, only the last message is printed.
const CLOSING =
  'This is said once. The user may see only the next final message, so it has to hold the whole summary of the work, and not just an answer to this.';

const oneLine = (text: string, longest = 400): string => plainLine(text, longest);

/** A project's text, quoted so that it can't pass for ours. */
const quoted = (text: string): string => JSON.stringify(oneLine(text, 100));

function namesOf(tests: TestVerdict[]): string {
  const more = tests.length > TESTS_NAMED ? ` and ${tests.length - TESTS_NAMED} more` : '';
  return (
    tests
      .slice(0, TESTS_NAMED)
      .map(({ name }) => quoted(name))
      .join(', ') + more
  );
}

/** Those of changed files come first, the last written first: they are most likely the agent's own. */
function testsWith({ tests, split }: ReplayReport, verdict: Verdict): TestVerdict[] {
  const changed = new Set(split.map(({ path }) => path));
  const having = tests.filter((test) => test.verdict === verdict);
  const isInChangedFile = ({ file = '' }: TestVerdict): boolean => changed.has(file);
  return [...having.filter(isInChangedFile).reverse(), ...having.filter((test) => !isInChangedFile(test))];
}

function verdictLines(report: ReplayReport): string[] {
  const tests = testsWith(report, report.verdict);
  const some = (singular: string, plural: string): string =>
    `${counted(tests.length, 'test')} ${tests.length === 1 ? singular : plural}`;
  switch (report.verdict) {
    case 'evidence':
      return [`${some('fails', 'fail')} without the change, which is evidence for it: ${namesOf(tests)}.`];
    case 'new-api':
      return [
        `${some('needs', 'need')} the new code, which backs it as an addition and shows no fixed bug: ${namesOf(tests)}.`,
      ];
    case 'guard':
      return [
        `Every test also passes without the change, so the run is a regression guard and no proof of a fix: ${namesOf(tests)}.`,
        `${WHAT_COUNTS} For a refactor, guards are enough.`,
      ];
    case 'failing':
      return [`${some('fails', 'fail')} with the change: ${namesOf(tests)}.`];
    case 'flaky':
      return [`${some('gives', 'give')} different results from run to run: ${namesOf(tests)}.`];
    case 'inconclusive':
      return [`The replay was inconclusive. ${oneLine(report.reason)}`];
    default:
      return [oneLine(report.reason), WHAT_COUNTS];
  }
}

function findingLines(findings: Finding[]): string[] {
  const lines = findings
    .slice(0, FINDINGS_LISTED)
    .map(
      ({ file, line, message }) => `- ${file === '-' ? '' : `${oneLine(file)}:${line}: `}${oneLine(message)}`,
    );
  const more = findings.length > lines.length ? [`- and ${findings.length - lines.length} more`] : [];
  return [...lines, ...more, ...offerLines(findings.slice(0, FINDINGS_LISTED))];
}

/** Indented, so that the project's text can't pass for ours. */
function offerLines(findings: Finding[]): string[] {
  return findings.flatMap(({ test }) => {
    const code = plainText(test ? offeredCode(test) : '').split('\n');
    return test
      ? [
          `The offered test, replayed but not written, for ${quoted(test.file)}:`,
          ...code.map((line) => `    ${line}`),
        ]
      : [];
  });
}

/** Two or three lines on a check that was replayed. */
export function replayFeedback(report: ReplayReport): string {
  return [
    `${SIGNATURE} replayed ${quoted(report.replayed)} on the code from before the change (${oneLine(report.base.label, 80)}).`,
    ...verdictLines(report),
    ...accessAdvice(neededAccess(report)),
  ].join('\n');
}

function scriptFeedback({ replayed, base }: ReplayReport, { next }: Account): string {
  return [
    `${SIGNATURE} replayed ${quoted(replayed)} on the code from before the change (${oneLine(base.label, 80)}).`,
    'The script fails without the change, which is evidence for it.',
    ...(next?.kind === 'keep-script'
      ? [
          'Such a script is the only evidence, and once it is thrown away nothing checks the change. The same assertion in a test of the project would last.',
        ]
      : []),
  ].join('\n');
}

/** What is worth saying of a run that nobody asked us about. Most scripts check nothing, so only their evidence is. */
export function unaskedFeedback(report: ReplayReport, account: Account, isScript: boolean): string {
  if (!report.split.some(changesProduction)) return '';
  if (isScript)
    return backsChange(report.verdict) && account.state === 'backed' ? scriptFeedback(report, account) : '';
  const isSettled = account.state === 'no-change' || (account.state === 'backed' && !account.next);
  return isSettled && !backsChange(report.verdict) && report.verdict !== 'flaky'
    ? ''
    : replayFeedback(report);
}

export function noBarrierAdvice(cli: string): string {
  return [
    `${SIGNATURE} did not replay that command, since this system can't isolate a replay. ${NO_BARRIER_WARNING}`,
    `One command can be replayed on request with the MCP tool replay_check, or: ${JSON.stringify(cli)} replay -- 'THE LINE'`,
    'Only the user can allow test runs, though never scripts, to be replayed unasked here: probative access --without-barrier',
  ].join('\n');
}

/** The user reads this when the agent's hook asks for permission, and the agent reads it too. */
export function accessQuestion(): string {
  return `${SIGNATURE}: this command lets replays reach outside their isolation. Old and altered code can then change or delete the data that it reaches. That is the user's decision, and not an agent's.`;
}

/** Returns no line if no address was refused. */
export function accessAdvice(refused: string[] = []): string[] {
  if (refused.length === 0) return [];
  return [
    `The replay was isolated, and could not reach ${refused.slice(0, TESTS_NAMED).map(quoted).join(', ')}. Only the user can grant access, since old and altered code would use that service. The next step is to ask the user whether to grant it.`,
  ];
}

/** What the examination after a verdict adds, if anything. */
export function examinationFeedback({
  findings,
  tests,
}: Pick<ReplayReport, 'findings' | 'tests'>): string | undefined {
  const rank = ({ severity }: Finding): number => Number(severity !== 'error');
  const worthTelling = findings
    .filter(({ severity }) => severity !== 'hint')
    .sort((a, b) => rank(a) - rank(b));
  const idle = tests.some(({ backs }) => backs) ? [] : tests.filter(({ backs }) => backs === false);
  const why = idle
    .slice(0, 1)
    .map(
      ({ backsNothingBecause = '' }) =>
        `Failing without the change, but not checking what it does: ${namesOf(idle)}. ${oneLine(backsNothingBecause)} Evidence would be a test that asserts on its results.`,
    );
  const lines = [...why, ...findingLines(worthTelling)];
  return lines.length > 0
    ? [`${SIGNATURE} examined the change against those tests:`, ...lines].join('\n')
    : undefined;
}

export function installDenial(findings: Finding[]): string {
  return [
    `${SIGNATURE} stopped this command, since it installs something that doesn't exist:`,
    ...findingLines(findings),
  ].join('\n');
}

export function installWarning(findings: Finding[]): string {
  return [`${SIGNATURE} has doubts about a package in this command:`, ...findingLines(findings)].join('\n');
}

export function editFeedback(findings: Finding[]): string {
  return [`${SIGNATURE} checked the dependencies in this edit:`, ...findingLines(findings)].join('\n');
}

export function dependencyFeedback(findings: Finding[]): string {
  return findings.length > 0
    ? [`${SIGNATURE} found:`, ...findingLines(findings)].join('\n')
    : `${SIGNATURE} found nothing wrong.`;
}

function unbackedLines({ state, text, base, tests, findings }: Account): string[] {
  if (state === 'backed' || state === 'replaying' || state === 'no-change') return [];
  const own = tests.filter(({ change }) => change);
  const hasOwnRun = own.some(({ checkId }) => checkId);
  return [
    `Production code changed since ${oneLine(base.label, 80)}, and the change is not backed by a test.`,
    state === 'unchecked'
      ? 'No test run has been replayed on the code as it is now.'
      : oneLine(
          text.replace(/^Not \w+: (.)/, (_, first: string) => first.toUpperCase()),
          600,
        ),
    ...(own.length > 0 && !hasOwnRun
      ? [`Tests of the change that have not been replayed: ${namesOf(own)}.`]
      : []),
    ...(state === 'hollow' && tests.every(({ verdict }) => !verdict || verdict === 'guard')
      ? ['Each test that ran is a regression guard, and no proof of a fix.']
      : []),
    ...findingLines(
      findings.filter(({ kind, severity }) => kind === 'untested-behaviour' && severity !== 'error'),
    ),
  ];
}

/** What the user hands to an agent to have the missing test written. */
export function requestForTest(account: Account): string {
  const parts = account.hunks
    .filter(({ state }) => state !== 'backed')
    .slice(0, FINDINGS_LISTED)
    .map(({ file, line, reason }) => `- ${oneLine(file)}:${line}: ${oneLine(reason)}`);
  return [
    'Write a test that fails without my change and passes with it, then run it. Leave the production code as it is.',
    `${SIGNATURE} replayed the tests on the code from before the change:`,
    ...unbackedLines(account),
    ...(parts.length > 0 ? ['The parts of the change:', ...parts] : []),
  ].join('\n');
}

/** Where a search found no input that shows a difference, there may be no test to write. */
export const wantsEvidence = ({ state, agreedInputs }: Account): boolean =>
  ['hollow', 'unchecked', 'undecided'].includes(state) && !agreedInputs;

/** Says why the agent is held at its stop. Returns undefined if the agent may stop. */
export function holdReason(
  account: Account,
  errors: Finding[],
  { asksEvidence, place, refused }: { asksEvidence: boolean; place?: string; refused?: string[] },
): string | undefined {
  const forAccess = account.state === 'undecided' ? accessAdvice(refused) : [];
  const forTests = account.refactor
    ? ['A refactor needs no evidence, but its tests have to pass.']
    : [WHAT_COUNTS, IF_REFACTOR];
  const advice = forAccess.length > 0 ? forAccess : forTests;
  const lines = [
    ...(asksEvidence || account.state === 'failing' ? unbackedLines(account) : []),
    ...(asksEvidence ? advice : []),
    ...(errors.length > 0 ? ['The change has errors:', ...findingLines(errors)] : []),
  ];
  if (lines.length === 0) return undefined;
  return `${SIGNATURE}: ${place ? `In ${JSON.stringify(place)}: ` : ''}${[...lines, CLOSING].join('\n')}`;
}
