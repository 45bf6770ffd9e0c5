import { expect, test } from 'vitest';
import { digestOf } from '../../server/checks/digest';
import type { Account } from '../../server/protocol/account';

const finding = (
  kind: string,
  name: string,
  line: number,
  message = `${kind} in ${name}.`,
  severity = 'warning',
) => ({ kind, name, line, message, severity, file: 'a.js' });
const digest = (account: object) =>
  digestOf({ state: 'backed', findings: [], tests: [], ...account } as Account);

test('findings are grouped by function and by cause, with errors first', () => {
  const findings = [
    finding('unproven-change', 'f', 1),
    finding('unreached-change', 'f', 2),
    finding('swallowed-error', 'g', 3, 'Same.'),
    finding('swallowed-error', 'h', 4, 'Same.'),
    finding('placeholder', 'i', 5, 'Write it.', 'error'),
  ];
  expect(digest({ findings }).findings.map(({ message }) => message)).toEqual([
    'Write it.',
    'unreached-change in f. Also at line 1.',
    'Same. Also at line 4.',
  ]);
});

test('five findings are shown, and none for each line of a hollow change', () => {
  const findings = [...'abcdefg'].map((name, at) => finding('unproven-change', name, at));
  expect(digest({ findings })).toMatchObject({
    findings: { length: 5 },
    omission: expect.stringContaining('2 findings'),
  });
  expect(digest({ findings, state: 'hollow' }).findings).toEqual([]);
});

test('tests with the same error are one row', () => {
  const tests = ['Down.', 'Down.', 'Wrong.'].map((reason) => ({ verdict: 'failing', reason, checkId: 'a' }));
  expect(digest({ tests }).tests.map(({ tests, why }) => [tests.length, why])).toEqual([
    [2, 'Down.'],
    [1, 'Wrong.'],
  ]);
});
