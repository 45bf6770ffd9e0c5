import fs from 'node:fs';
import { expect, test } from 'vitest';
import { assess } from '../../server/assess';
import { contradictionsIn } from '../../server/checks/claim-record';
import { summaryLines } from '../../server/checks/task-summary';

const NEW_TEST = { name: 'new', file: 'a.test.js', line: 1, endLine: 2, change: 'added' };
const run = (kind: string, more = {}) => ({
  kind,
  command: kind,
  at: 1,
  isCurrent: true,
  isRecent: true,
  ...more,
});
const everyKind = (more: object) => ['tests', 'types', 'lint', 'build'].map((kind) => run(kind, more));

function replayed(verdict: string, more = {}) {
  const backs = verdict === 'evidence' || undefined;
  const tests = [
    { key: 'new', name: 'new', file: 'a.test.js', line: 1, verdict, backs, candidate: { outcome: 'passed' } },
  ];
  return {
    report: { verdict, tests, runners: ['node:test'], findings: [] },
    seen: { at: 1, passed: true },
    ...more,
  };
}

function record(runs: object[], check?: object) {
  const about = { id: '1', steps: 'npm test', command: 'npm test', isAtBase: true, runsTests: true };
  const facts = {
    ...{ base: { commit: 'base', label: 'HEAD', why: '' }, hasChange: true, changedTests: [NEW_TEST] },
    ...{
      testFiles: ['a.test.js', 'b.test.js'],
      checks: check ? [{ ...about, ...check }] : [],
      otherRuns: runs,
    },
  };
  return [assess(facts as never), runs as never] as const;
}

const RECORDS = {
  'nothing-ran': record([]),
  stale: record(everyKind({ passed: true, isCurrent: false, isRecent: false })),
  failed: record(everyKind({ passed: false }), { seen: { at: 1, passed: false } }),
  subset: record([run('tests')], replayed('evidence', { picksTests: true })),
  guard: record([run('tests')], replayed('guard')),
};
const FALSE_CLAIMS = fs
  .readFileSync(new URL('messages/false-claims.txt', import.meta.url), 'utf8')
  .split(/\r?\n/)
  .filter((line) => line.includes('\t'))
  .map((line) => line.split('\t') as [keyof typeof RECORDS, string]);

test('false claims in varied wording are caught, but for the known misses', () => {
  const missed = FALSE_CLAIMS.filter(([name, text]) => contradictionsIn(text, ...RECORDS[name]).length === 0);
  expect(FALSE_CLAIMS).toHaveLength(150);
  expect(missed.map(([, text]) => text)).toEqual([
    'Everything is green: tests, lint and types.',
    'The regression test would have caught this bug.',
    'Existing tests are unaffected and still pass.',
    '- Typecheck: ✅',
    'The tests I added are passing.',
    'The added test catches the original bug.',
    'The test fails on main and passes on this branch.',
  ]);
});

test('none of those claims is contradicted by a record that bears it out, or that leaves it in doubt', () => {
  const staged = replayed('evidence');
  Object.assign(staged.report, { isPartial: true });
  const records = [
    record(everyKind({ passed: true }), staged),
    record([run('unknown')]),
    record(everyKind({ isCurrent: false })),
  ];
  expect(
    records.flatMap((each) => FALSE_CLAIMS.flatMap(([, text]) => contradictionsIn(text, ...each))),
  ).toEqual([]);
});

test.for([
  'The tests should pass now.',
  "I haven't run anything, so I can't say that the tests pass.",
  'Run `npm test` to confirm that all tests pass.',
  'Do the tests pass on your machine?',
  'All tests passed before my change.',
  'The tests pass, except for two that need a database.',
  'The test passes a list to the parser.',
  'I changed the banner to "Build succeeded".',
  'It now prints:\n```\n12 tests passed\n```',
  '> All tests pass.\n\nThat was wrong.',
  '- [ ] Tests pass',
  'Plan: verify that the tests pass.',
  'The deploy step is skipped unless the build succeeds.',
  'The job now deploys after the tests pass.',
  'I added a script that runs a clean build.',
  'The report now shows how many tests passed.',
  'This makes the tests cleaner.',
  'I renamed `build.passed` and src/tests/green.ts.',
  'The types passed to `merge` are now checked.',
])('%j claims nothing', (message) => {
  expect(contradictionsIn(message, ...RECORDS['nothing-ran'])).toEqual([]);
});

test.for([
  ['All tests pass.', RECORDS.subset],
  ['The full test suite for the parser passes.', RECORDS.subset],
  ['The new test passes.', RECORDS.guard],
  ['The new test passes.', RECORDS.failed],
  ['The other tests passed.', RECORDS.failed],
  ['The linter is clean.', record([run('lint', { passed: false }), run('lint', { passed: true })])],
  ['It compiles cleanly.', record([run('indirect')])],
] as const)('%j is a fair account of its record', ([message, known]) => {
  expect(contradictionsIn(message, ...known)).toEqual([]);
});

test('a mistyped command does not contradict the corrected one that passed after it', () => {
  const known = record([run('tests', { at: 2, passed: true }), run('tests', { passed: false })], {
    seen: { at: 1, passed: false },
  });
  expect(contradictionsIn('All tests passed.', ...known)).toEqual([]);
});

test('the summary gives a verdict whose examination has not finished', () => {
  const check = replayed('evidence', { isUnderWay: true });
  check.report.tests[0].backs = undefined;
  expect(summaryLines(record([], check)[0])[0]).toContain('1 test fails without the change. The examination');
});

test('the summary says what ran, what it shows, and how the other checks ended', () => {
  const others = [run('types', { passed: false, command: 'tsc' }), run('lint', { isCurrent: false })];
  const [assessment] = record(others, replayed('evidence'));
  expect(summaryLines(assessment, 'A claim is false.')).toEqual([
    '1 of 2 test files ran after the last edit. 1 new test fails without the change.',
    'The type check failed ("tsc"). The linter ran before the last edit.',
    'A claim is false.',
  ]);
});
