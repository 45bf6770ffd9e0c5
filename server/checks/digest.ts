// What a reviewer reads first of an assessment. The terminal and Markdown lay out the same digest.
import {
  CHANGE_LABELS,
  isNotable,
  isUntouchedGuard,
  reasonOf,
  type Account,
  type AccountTest,
  type Assessment,
} from '../protocol/account';
import type { Finding } from '../protocol/findings';
import { VERDICT_LABELS } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { listed, quoted } from './sentences';

const MOST_ROWS = 5;
const SEVERITIES: Finding['severity'][] = ['error', 'warning', 'information', 'hint'];
/** These all say that the tests miss a part of a function. They follow other kinds, the most telling first. */
const GAPS: Finding['kind'][] = [
  'untested-behaviour',
  'unreached-change',
  'unproven-change',
  'surviving-mutant',
];

type Group<T> = [T, ...T[]];

export interface Digest {
  /** What the commits say of themselves. */
  claim?: string;
  /** The first finding of each group, with the places of the others added to its message. */
  findings: Finding[];
  /** Says how many findings are not shown. */
  omission?: string;
  /** Tests with the same result for the same cause. */
  tests: { label: string; tests: Group<AccountTest>; why: string }[];
  /** Counts the tests that have no row. */
  otherTests?: string;
}

/** An item joins the first group with which it shares a key. */
function grouped<T>(items: T[], keysOf: (item: T) => unknown[][]): Group<T>[] {
  const groups: Group<T>[] = [];
  const byKey = new Map<string, Group<T>>();
  for (const item of items) {
    const keys = keysOf(item).map((key) => JSON.stringify(key));
    const known = keys.map((key) => byKey.get(key)).find(Boolean);
    const group = known ?? [item];
    if (known) known.push(item);
    else groups.push(group);
    for (const key of keys) if (!byKey.has(key)) byKey.set(key, group);
  }
  return groups;
}

/** Whether a finding is seldom worth a reviewer's time. JSON, SARIF and the editor still have it. */
function isMinor({ kind, file, line, ...finding }: Finding, { state, hunks }: Account): boolean {
  if (finding.isMinor) return true;
  // Where no test backs the change, the answer already says so of every line.
  if (state === 'hollow' && (kind === 'unproven-change' || kind === 'unreached-change')) return true;
  if (kind !== 'unreached-change') return kind === 'swallowed-error';
  // Lines that the tests miss beside lines that they run are mostly guards and fallbacks.
  return hunks.some(
    (hunk) => hunk.file === file && hunk.line <= line && line <= hunk.endLine && hunk.state !== 'unreached',
  );
}

function findingGroups(findings: Finding[]): Group<Finding>[] {
  const rank = ({ severity, kind }: Finding): number =>
    SEVERITIES.indexOf(severity) * 10 + GAPS.indexOf(kind);
  const sorted = findings.toSorted((a, b) => rank(a) - rank(b));
  return grouped(sorted, ({ kind, severity, file, name, message }) => {
    if (kind === 'unverified') return [[kind]];
    if (kind === 'weakened-test' || kind === 'rewritten-expectation') return [[kind, file]];
    return [
      [severity, GAPS.includes(kind) || kind, file, name],
      ...(kind === 'unreached-change' || kind === 'unproven-change' ? [[kind, file]] : []),
      ...(kind === 'unreached-change' ? [] : [[kind, message]]),
    ];
  });
}

function withOthers([first, ...others]: Group<Finding>): Finding {
  const places = others.map(({ kind, file, line, name }) => {
    const place = file === first.file ? `line ${line}` : `${file}:${line}`;
    return GAPS.includes(kind) && name !== file && name !== first.name ? `${place} (${name})` : place;
  });
  return others.length > 0 ? { ...first, message: `${first.message} Also at ${listed(places)}.` } : first;
}

function whyOf({ verdict, reason, backsNothingBecause }: AccountTest): string {
  if (backsNothingBecause) return `Backs nothing. ${backsNothingBecause}`;
  if (verdict === 'evidence') return 'Fails without the change, and passes with it.';
  if (verdict === 'new-api') return 'Needs what this change adds, so it shows no fixed bug.';
  return verdict === 'guard' ? 'Passes with and without the change.' : reason;
}

export function digestOf(assessment: Assessment): Digest {
  const { account } = assessment;
  const blocking = reasonOf(assessment, 'findings')?.findings ?? [];
  const groups = findingGroups(
    account.findings.filter((each) => blocking.includes(each) || !isMinor(each, account)),
  );
  const omitted = account.findings.length - groups.slice(0, MOST_ROWS).flat().length;
  const ran = account.tests.filter(({ checkId }) => checkId);
  const notable = ran.filter((test) => isNotable(test) && test.verdict && !test.cannotPassHere);
  const rows = grouped(notable, (test) => [[test.verdict, test.change !== undefined, whyOf(test)]]).sort(
    ([a], [b]) => Number(b.verdict === 'failing') - Number(a.verdict === 'failing'),
  );
  const counts: [AccountTest[], string, string?][] = [
    [rows.slice(MOST_ROWS).flat(), 'more test'],
    [ran.filter(isUntouchedGuard), 'untouched regression guard'],
    [
      ran.filter(({ cannotPassHere }) => cannotPassHere),
      'test that fails here with and without the change',
      'tests that fail here with and without the change',
    ],
    [ran.filter(({ verdict }) => !verdict), 'skipped test'],
    [
      account.tests.filter(({ checkId }) => !checkId),
      'changed test that was not run',
      'changed tests that were not run',
    ],
  ];
  const others = counts.flatMap(([{ length }, one, many]) => (length > 0 ? counted(length, one, many) : []));
  const { subjects = [] } = account;
  return {
    claim:
      subjects.length > 0
        ? `${subjects.length > 1 ? 'The commits say' : 'The commit says'} ${listed(subjects.map(quoted))}.`
        : undefined,
    findings: groups.slice(0, MOST_ROWS).map(withOthers),
    omission:
      omitted > 0 ? `Not shown: ${counted(omitted, 'finding')}. --json and --sarif list all.` : undefined,
    tests: rows.slice(0, MOST_ROWS).map((tests) => ({
      label: VERDICT_LABELS[tests[0].verdict ?? 'no-tests'],
      tests,
      why: whyOf(tests[0]),
    })),
    otherTests: others.length > 0 ? `Other tests: ${others.join(', ')}.` : undefined,
  };
}

/** Names the first test of a row. `show` makes its name safe to print. */
export function namesOfRow(
  [{ name, change }, ...others]: Group<AccountTest>,
  show: (name: string) => string,
): string {
  return `${show(name)}${change ? ` (${CHANGE_LABELS[change]})` : ''}${others.length > 0 ? ` and ${others.length} more` : ''}`;
}
