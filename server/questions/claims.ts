import { anchorOf, joinRanges, type Anchor } from '../change/hunks/anchors';
import { rowsOf } from '../change/hunks/rows';
import { inlineTestsIn } from '../change/source/functions';
import { Budget } from '../lab/budget';
import { UserError } from '../platform/errors';
import type { ReplayReport, TestVerdict } from '../protocol/replay';
import type { ClaimAnswer, LineRange } from '../protocol/review';
import { counted } from '../protocol/wording';
import type { ReviewContext } from './context';
import { measureCoverage } from './coverage';
import { testsCovering } from './coverage/of-hunk';

const LISTED = 10;

export function listed(items: string[]): string {
  const more = items.length > LISTED ? ` and ${items.length - LISTED} more` : '';
  return items.slice(0, LISTED).join(', ') + more;
}

export const shownTest = ({ file, name }: TestVerdict): string => (file ? `${file}::${name}` : name);

/** The tests that a name stands for: a full name, its last titles, a suite or a file, each perhaps after `FILE::`. */
export function testsNamed(name: string, tests: TestVerdict[]): TestVerdict[] {
  const plain = (text: string): string =>
    ` > ${text
      .trim()
      .split(/\s*(?:::|>|›|\/)\s*/)
      .join(' > ')} > `;
  const exact = tests.filter((test) => test.name === name || shownTest(test) === name);
  if (exact.length > 0) return exact;
  const spellings = [name, name.replaceAll('.', '::')].map(plain);
  return tests.filter((test) =>
    [shownTest(test), shownTest(test).replace(/\[.*\]$/, '')].some((full) =>
      spellings.some((each) => plain(full).includes(each)),
    ),
  );
}

/** "These tests trigger the bug": they fail without the change, and no others do. */
export function judgeTriggers(claimed: string[], report: ReplayReport): ClaimAnswer {
  const triggers = report.tests.filter(
    ({ verdict }) => verdict === 'evidence' || verdict === 'candidate-specific',
  );
  const named = claimed.map((name) => ({ name, tests: testsNamed(name, report.tests) }));
  const isOpen = ({ verdict }: TestVerdict): boolean => verdict === 'inconclusive' || verdict === 'flaky';
  const open = named.flatMap(({ tests }) => tests).find(isOpen);
  if (open || report.tests.length === 0)
    return {
      claim: 'triggers',
      answer: 'undecided',
      reason: open ? `${shownTest(open)}: ${open.reason}` : report.reason,
    };

  const exact = triggers.filter((test) => named.some(({ tests }) => tests.includes(test))).map(shownTest);
  const omitted = triggers.map(shownTest).filter((name) => !exact.includes(name));
  const wrong = named.filter(({ tests }) => !tests.some((test) => triggers.includes(test)));
  const facts = [
    exact.length > 0 ? `Rightly named, as failing without the change: ${listed(exact)}.` : '',
    omitted.length > 0 ? `Left out, though failing without the change: ${listed(omitted)}.` : '',
    ...wrong
      .slice(0, LISTED)
      .map(
        ({ name, tests }) => `Not a trigger: ${name}. ${tests[0]?.reason ?? 'The check has no such test.'}`,
      ),
  ];
  return {
    claim: 'triggers',
    answer: omitted.length + wrong.length === 0 ? 'confirmed' : 'refuted',
    reason: facts.filter(Boolean).join(' '),
    triggers: { exact, omitted, spurious: wrong.map(({ name }) => name) },
  };
}

export type ClaimedLines = LineRange & { file: string };

interface CodeLine extends ClaimedLines {
  isClaimed: boolean;
  isRun: boolean;
}

function shownLines(lines: ClaimedLines[]): string[] {
  return [...new Set(lines.map(({ file }) => file))].flatMap((file) =>
    joinRanges(lines.filter((each) => each.file === file)).map(
      ({ line, endLine }) => `${file}:${line}${endLine > line ? `-${endLine}` : ''}`,
    ),
  );
}

/** "This test runs these lines": it runs every one of them that holds code. */
export async function judgeLines(
  name: string,
  claimed: ClaimedLines[],
  report: ReplayReport,
  replay: ReviewContext,
): Promise<ClaimAnswer> {
  const { change } = replay;
  const answer = (verdict: ClaimAnswer['answer'], reason: string): ClaimAnswer => ({
    claim: 'runs',
    answer: verdict,
    reason,
  });
  const files = [...new Set(claimed.map(({ file }) => file))];
  const absent = files.find((file) => !change.candidate.files.has(file));
  if (absent) throw new UserError(`There is no file ${absent} in the project.`);
  const named = testsNamed(name, report.tests);
  if (named.length === 0)
    return report.tests.length > 0
      ? answer('refuted', `The check has no test named "${name}".`)
      : answer('undecided', report.reason);
  const tests = [...replay.control.tests.values()].filter(
    (test) => test.outcome === 'passed' && named.some(({ key }) => key === replay.redact(test.key)),
  );
  if (tests.length === 0) return answer('undecided', `"${name}" does not pass. ${named[0]?.reason ?? ''}`);
  const anchors = new Map<Anchor, string>();
  for (const file of files) {
    const source = await replay.parser.parse(file, await change.candidate.read(file));
    if (!source) return answer('undecided', `Line coverage could not be had for ${file}.`);
    for (const anchor of rowsOf(source, inlineTestsIn(source)).flatMap((row) => anchorOf(row)))
      anchors.set(anchor, file);
  }
  const coverage = await measureCoverage(
    replay,
    new Budget(replay.lab, Infinity),
    [...anchors.keys()],
    tests,
  );
  if (!coverage?.reached.size || coverage.untraced.length > 0)
    return answer('undecided', 'Line coverage could not be had for that test.');

  const lines: CodeLine[] = [];
  for (const [anchor, file] of anchors) {
    const coveredBy = testsCovering(anchor, coverage);
    const isClaimed = claimed.some(
      (each) => each.file === file && each.line <= anchor.endLine && anchor.line <= each.endLine,
    );
    // Nobody is expected to name a signature, or what runs as the file loads.
    const isBackground =
      anchor.isTopLevel || anchor.statements.every(({ span }) => span.line > anchor.endLine);
    if (coveredBy && (isClaimed || !isBackground))
      lines.push({ file, ...anchor, isClaimed, isRun: coveredBy.length > 0 });
  }
  const [stated, run] = [lines.filter(({ isClaimed }) => isClaimed), lines.filter(({ isRun }) => isRun)];
  if (stated.length === 0) return answer('refuted', 'None of those lines holds code that runs.');
  const right = stated.filter(({ isRun }) => isRun).length;
  const spurious = shownLines(stated.filter(({ isRun }) => !isRun));
  const omitted = shownLines(run.filter(({ isClaimed }) => !isClaimed));
  const facts = [
    `"${name}" runs ${right} of the ${counted(stated.length, 'line')} of code named.`,
    spurious.length > 0 ? `It does not run ${listed(spurious)}.` : '',
    omitted.length > 0 ? `It also runs ${listed(omitted)}.` : '',
  ];
  return {
    ...answer(spurious.length === 0 ? 'confirmed' : 'refuted', facts.filter(Boolean).join(' ')),
    runs: {
      precision: right / stated.length,
      recall: run.length > 0 ? right / run.length : 0,
      spurious,
      omitted,
    },
  };
}
