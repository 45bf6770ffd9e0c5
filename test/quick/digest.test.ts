import { expect, test } from 'vitest';
import { digestOf } from '../../server/checks/digest';
import type { Assessment } from '../../server/protocol/account';

const finding = (
  kind: string,
  name: string,
  line: number,
  message = `${kind} in ${name}.`,
  severity = 'warning',
) => ({ kind, name, line, message, severity, file: 'a.js' });
const digest = (account: object, reasons: object[] = []) =>
  digestOf({
    reasons,
    account: { state: 'backed', findings: [], tests: [], hunks: [], ...account },
  } as Assessment);

test('findings are grouped by function and by cause, with errors first', () => {
  const findings = [
    finding('unproven-change', 'f', 1),
    finding('unreached-change', 'f', 2),
    finding('loosened-check', 'g', 3, 'Same.'),
    finding('loosened-check', 'h', 4, 'Same.'),
    finding('special-case', 'i', 5, 'Write it.', 'error'),
  ];
  expect(digest({ findings }).findings.map(({ message }) => message)).toEqual([
    'Write it.',
    'Same. Also at line 4.',
    'unreached-change in f. Also at line 1.',
  ]);
});

test('five findings are shown, and none for each line of a hollow change', () => {
  const findings = [...'abcdefg'].map((name) => ({ ...finding('unproven-change', name, 1), file: name }));
  expect(digest({ findings })).toMatchObject({
    findings: { length: 5 },
    omission: expect.stringContaining('2 findings'),
  });
  expect(digest({ findings, state: 'hollow' }).findings).toEqual([]);
});

test('the functions of one file that no test runs are one finding', () => {
  const findings = [finding('unreached-change', 'f', 1), finding('unreached-change', 'g', 9)];
  expect(digest({ findings }).findings).toMatchObject([
    { message: 'unreached-change in f. Also at line 9 (g).' },
  ]);
});

test('so are those that no test checks, and a minor one is none', () => {
  const findings = [
    finding('unproven-change', 'f', 1),
    finding('unproven-change', 'g', 5),
    { ...finding('unreached-change', 'h', 9), isMinor: true },
  ];
  expect(digest({ findings }).findings).toMatchObject([
    { message: 'unproven-change in f. Also at line 5 (g).' },
  ]);
});

test('swallowed errors, and lines missed beside lines that run, are shown only when they fail the gate', () => {
  const findings = [finding('swallowed-error', 'f', 2), finding('unreached-change', 'f', 3)];
  const hunks = [{ file: 'a.js', line: 1, endLine: 5, state: 'backed' }];
  expect(digest({ findings, hunks })).toMatchObject({
    findings: [],
    omission: expect.stringContaining('2 findings'),
  });
  expect(digest({ findings, hunks }, [{ kind: 'findings', findings }]).findings).toHaveLength(2);
});

test('tests with the same error are one row', () => {
  const tests = ['Down.', 'Down.', 'Wrong.'].map((reason) => ({ verdict: 'failing', reason, checkId: 'a' }));
  expect(digest({ tests }).tests.map(({ tests, why }) => [tests.length, why])).toEqual([
    [2, 'Down.'],
    [1, 'Wrong.'],
  ]);
});

test('changed tests that no replay ran are counted', () => {
  const tests = [
    { name: 'live', change: 'added' },
    { name: 'later', checkId: 'a' },
  ];
  expect(digest({ tests }).otherTests).toBe('Other tests: 1 skipped test, 1 changed test that was not run.');
});
