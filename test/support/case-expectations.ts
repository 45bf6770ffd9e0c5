// Compares a report with the header lines of its case, which replay-case.ts describes.
import { offeredCode, type Finding } from '../../server/protocol/findings';
import type { TestVerdict } from '../../server/protocol/replay';
import type { Archive } from './archive';

const STATUS_OF: Record<string, number> = {
  evidence: 0,
  'new-api': 0,
  differs: 0,
  flaky: 3,
  inconclusive: 3,
};

export interface Report {
  verdict: string;
  reason?: string;
  summary?: string;
  notes?: string[];
  tests: TestVerdict[];
  findings: Finding[];
  hunks?: { reason: string }[];
}

const firstWordAndRest = (line: string) => [
  line.slice(0, line.indexOf(' ')),
  line.slice(line.indexOf(' ') + 1),
];

function listsTest(line: string, test: TestVerdict) {
  const [verdict, rest] = firstWordAndRest(line);
  const [name, place] = rest.split(' @');
  return (
    (test.verdict ?? 'skipped') === verdict &&
    test.name.includes(name) &&
    (!place || place === `${test.file}:${test.line}`)
  );
}

function listsFinding(line: string, finding: Finding) {
  const [kind, place] = firstWordAndRest(line);
  return finding.kind === kind && ['*', finding.file, `${finding.file}:${finding.line}`].includes(place);
}

function testShortcomings(lines: string[], tests: TestVerdict[]) {
  const holds = (line: string) =>
    line === 'none' ? tests.every(({ verdict }) => !verdict) : tests.some((test) => listsTest(line, test));
  const unlisted = tests.filter(
    (test) => test.verdict && test.verdict !== 'guard' && !lines.some((line) => listsTest(line, test)),
  );
  return [
    ...lines.filter((line) => !holds(line)).map((line) => `no test: ${line}`),
    ...unlisted.map(({ verdict, name }) => `unlisted test: ${verdict} ${name}`),
  ];
}

function findingShortcomings(wanted: string[], forbidden: string[], findings: Finding[]) {
  const holds = (line: string) => findings.some((finding) => listsFinding(line, finding));
  const unlisted = findings.filter(
    (finding) =>
      /^(error|warning)$/.test(finding.severity) && !wanted.some((line) => listsFinding(line, finding)),
  );
  return [
    ...wanted.filter((line) => !holds(line)).map((line) => `missed: ${line}`),
    ...forbidden.filter(holds).map((line) => `false: ${line}`),
    ...unlisted.map(({ kind, file, line }) => `unlisted finding: ${kind} ${file}:${line}`),
  ];
}

/** Unless a case asks for the search, it has five seconds, and what it adds depends on the machine's load. */
function steadyFindings(flags: string[], findings: Finding[], wanted: string[]) {
  const isOfSearch = (text: string) => /^(surviving-mutant|untested-behaviour)/.test(text);
  return flags.includes('--search') || wanted.some(isOfSearch)
    ? findings
    : findings.filter(({ kind }) => !isOfSearch(kind));
}

/** Each way in which a report and its exit status differ from what the case expects. */
export function shortcomings(
  { value, values }: Pick<Archive, 'value' | 'values'>,
  report: Report,
  status: number | null,
) {
  const { verdict, reason, summary, notes = [], hunks = [], tests, findings } = report;
  const sentences = [
    reason,
    summary,
    ...notes,
    ...hunks.map((hunk) => hunk.reason),
    ...tests.flatMap((test) => [test.reason, test.backsNothingBecause]),
    ...findings.map(({ message }) => message),
  ];
  const failures = tests.flatMap(({ base, candidate, gold }) =>
    [base, candidate, gold].map((run) => run?.message),
  );
  const missingFrom = (texts: (string | undefined)[], key: string) =>
    values(key)
      .filter((wanted) => !texts.some((text) => text?.includes(wanted)))
      .map((wanted) => `missed ${key}: ${wanted}`);
  return [
    ...(verdict === value('verdict') ? [] : [`verdict ${verdict}`]),
    ...(status === Number(value('status') ?? STATUS_OF[verdict] ?? 1) ? [] : [`exit status ${status}`]),
    ...testShortcomings(values('test'), tests),
    ...findingShortcomings(
      values('finding'),
      values('never'),
      steadyFindings(values('flag'), findings, values('finding')),
    ),
    ...missingFrom(sentences, 'says'),
    ...missingFrom(failures, 'fails'),
    ...missingFrom(
      findings.map(({ test }) => test && offeredCode(test)),
      'offers',
    ),
  ];
}
