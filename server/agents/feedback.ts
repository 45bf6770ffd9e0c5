// All that an agent is told. It states facts and gives no orders, which an agent may take for an injection.
import { changesProduction } from '../change/split';
import { differenceLines, findingLines, listed, offerLines, quoted, summaryOf } from '../checks/sentences';
import { plainLine } from '../platform/text';
import { neededAccess, NO_BARRIER_WARNING } from '../protocol/access';
import { offeredTestOf, reasonOf, type Assessment } from '../protocol/account';
import type { Finding } from '../protocol/findings';
import type { ReplayReport, TestVerdict } from '../protocol/replay';
import { failsWithoutChange, type Verdict } from '../protocol/verdicts';
import { counted } from '../protocol/wording';

/** Every message starts so. */
export const SIGNATURE = 'Probative';

const PARTS_LISTED = 5;
const DIFFERING_LINES_SHOWN = 6;
const NOT_LASTING =
  'Once the script is thrown away, nothing checks the change. A test of the project that asserts the same would last.';
const WHAT_COUNTS =
  'Evidence would be a test that fails on the code from before the change and passes with it.';
const IF_REFACTOR =
  'If the change is not meant to alter behaviour, passing guards are enough: a line "Probative-Refactor: REASON" in the final message declares that, and the user sees it. "Probative-Untested: REASON" does so for what only a person can check, such as a colour.';
// In a run with no terminal, only the last message is printed.
const CLOSING =
  'This is said once. The user may see only the next final message, so it has to hold the whole summary of the work, and not just an answer to this.';

const oneLine = (text: string, longest = 400): string => plainLine(text, longest);

const namesOf = (tests: TestVerdict[]): string => listed(tests.map(({ name }) => quoted(name)));

/** The last tests of the changed files come first, since those are most likely the agent's own. */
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
    case 'differs':
      return [report.reason, ...differenceLines(tests[0]?.difference, DIFFERING_LINES_SHOWN)];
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

const replayHeading = ({ replayed, base }: ReplayReport): string =>
  `${SIGNATURE} replayed ${quoted(replayed)} on the code from before the change (${oneLine(base.label, 80)}).`;

/** Two or three lines on a check that was replayed. */
export function replayFeedback(report: ReplayReport): string {
  return [replayHeading(report), ...verdictLines(report), ...accessAdvice(neededAccess(report))].join('\n');
}

/** What is worth saying of a script that runs the change, and that nobody asked us about. */
export function scriptFeedback(report: ReplayReport, { account }: Assessment, isThrowaway: boolean): string {
  if (!account.hasChange || account.state === 'failing') return '';
  if (report.verdict === 'guard')
    return account.state === 'backed' ? '' : [replayHeading(report), oneLine(report.reason)].join('\n');
  const lines = failsWithoutChange(report.verdict)
    ? ['The script fails without the change, which is evidence for it.']
    : verdictLines(report);
  const willLast = account.state === 'backed' || (!isThrowaway && failsWithoutChange(report.verdict));
  return [replayHeading(report), ...lines, ...(willLast ? [] : [NOT_LASTING])].join('\n');
}

/** Returns an empty text if no test was made from a script, or none is needed. */
export function offerFeedback({ account }: Assessment): string {
  const lines = offerLines(offeredTestOf(account));
  const heading = `${SIGNATURE} made a test from a script that shows the change. It fails without the change and passes with it.`;
  return lines.length > 0 ? [heading, ...lines].join('\n') : '';
}

/** What is worth saying of a test run that nobody asked us about. That it is a guard is no news once there is evidence. */
export function testRunFeedback(report: ReplayReport, assessment: Assessment): string {
  const needsNoMore =
    ['no-change', 'backed', 'unexamined'].includes(assessment.account.state) ||
    Boolean(reasonOf(assessment, 'replaying')?.unexamined.length);
  const isNews = !needsNoMore || failsWithoutChange(report.verdict) || report.verdict === 'flaky';
  if (!isNews || !report.split.some(changesProduction)) return '';
  return reasonOf(assessment, 'no-test-ran')
    ? `${SIGNATURE}: ${summaryOf(assessment)}`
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
    `The replay was isolated, and could not reach ${listed(refused.map(quoted))}. Only the user can grant access, since old and altered code would use that service. The next step is to ask the user whether to grant it.`,
  ];
}

/** What the examination adds to a verdict. Returns an empty text if it adds nothing. */
export function examinationFeedback(assessment: Assessment): string {
  const refutation = reasonOf(assessment, 'refuted')
    ? [summaryOf(assessment), 'Evidence would be a test that asserts on its results.']
    : [];
  const { reasons, account } = assessment;
  const isOpen =
    account.parts.some(({ state }) => state !== 'checked') ||
    reasons.some(({ kind }) => kind === 'weak-evidence');
  const extent = account.state === 'backed' && isOpen ? [summaryOf(assessment)] : [];
  const findings = account.findings.filter(({ isMinor }) => !isMinor);
  const lines = [...refutation, ...extent, ...findingLines(findings)];
  return lines.length > 0
    ? [`${SIGNATURE} examined the change against those tests:`, ...lines].join('\n')
    : '';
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
    ? [`${SIGNATURE} found:`, ...findingLines(findings, { withHints: true })].join('\n')
    : `${SIGNATURE} found nothing wrong.`;
}

/** The assessment in words, with the tests that the search offers. */
function assessmentLines(assessment: Assessment): string[] {
  const { base, hasChange, tests, testRuns, findings } = assessment.account;
  const own = tests.filter(({ change }) => change);
  // A project's own runner does not report its tests, but may have been given their file or folder.
  const given = testRuns.commands.flatMap((command) => command.split(/ +/).slice(1));
  const isNoneReplayed =
    own.length > 0 &&
    own.every(({ checkId, file }) => !checkId && !given.some((word) => file?.startsWith(word)));
  const changed = hasChange ? `Production code changed since ${oneLine(base.label, 80)}. ` : '';
  return [
    changed + oneLine(summaryOf(assessment), 900),
    ...(isNoneReplayed ? [`Tests of the change that have not been replayed: ${namesOf(own)}.`] : []),
    ...(reasonOf(assessment, 'no-evidence')
      ? ['Each test that ran is a regression guard, and no proof of a fix.']
      : []),
    ...findingLines(
      findings.filter(({ kind, severity }) => severity !== 'error' && kind === 'untested-behaviour'),
    ),
  ];
}

/** What the user hands to an agent to have the missing test written. */
export function requestForTest(assessment: Assessment): string {
  const parts = assessment.account.hunks
    .filter(({ state }) => state !== 'backed')
    .slice(0, PARTS_LISTED)
    .map(({ file, line, reason }) => `- ${oneLine(file)}:${line}: ${oneLine(reason)}`);
  return [
    'Write a test that fails without my change and passes with it, then run it. Leave the production code as it is.',
    `${SIGNATURE} replayed the tests on the code from before the change:`,
    ...assessmentLines(assessment),
    ...offerLines(offeredTestOf(assessment.account)),
    ...(parts.length > 0 ? ['The parts of the change:', ...parts] : []),
  ].join('\n');
}

function evidenceAdvice(assessment: Assessment): string[] {
  const forAccess = accessAdvice(reasonOf(assessment, 'unjudged')?.refusedAddresses);
  if (forAccess.length > 0) return forAccess;
  if (reasonOf(assessment, 'mostly-unrun'))
    return [
      'The tests run less than half of the changed functions, so a fault in the others would go unnoticed.',
    ];
  if (reasonOf(assessment, 'unexamined'))
    return ['A plain run of the tests is examined, and so is `probative check`.'];
  if (assessment.account.untested) return [];
  return assessment.account.refactor
    ? ['A refactor needs no evidence, but its tests have to pass.']
    : [WHAT_COUNTS, IF_REFACTOR];
}

/** Says why the agent is held at its stop. `place` names the work tree, if it is not the agent's first. */
export function holdReason(
  assessment: Assessment,
  {
    asksEvidence,
    toFix,
    claims = [],
    place,
  }: { asksEvidence: boolean; toFix: Finding[]; claims?: string[]; place?: string },
): string {
  const lines = [
    ...claims,
    ...assessmentLines(assessment),
    ...findingLines(toFix),
    ...(asksEvidence ? evidenceAdvice(assessment) : []),
    CLOSING,
  ];
  return `${SIGNATURE}: ${place ? `In ${JSON.stringify(place)}: ` : ''}${lines.join('\n')}`;
}
