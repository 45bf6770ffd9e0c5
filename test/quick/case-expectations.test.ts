import { expect, test } from 'vitest';
import { shortcomings, type Report } from '../support/case-expectations';

const report = {
  verdict: 'evidence',
  tests: [
    { name: 'fixed', verdict: 'evidence', reason: 'It fails before.', base: { message: 'got 130' } },
    { name: 'kept', verdict: 'guard' },
    { name: 'unsteady', verdict: 'flaky' },
  ],
  findings: [
    { kind: 'unproven-change', severity: 'warning', file: 'a.js', line: 2 },
    { kind: 'undeclared', severity: 'information', file: 'a.js', line: 1 },
  ],
} as Report;

const compare = (headers: Record<string, string[]>) =>
  shortcomings({ values: (key) => headers[key] ?? [], value: (key) => headers[key]?.[0] }, report, 0);

test('a case fails on a verdict or a warning that it does not list, and on words that only a runner said', () => {
  expect(compare({ verdict: ['evidence'], test: ['evidence fixed'], says: ['got 130'] })).toEqual([
    'unlisted test: flaky unsteady',
    'unlisted finding: unproven-change a.js:2',
    'missed says: got 130',
  ]);
});

test('a case need not list guards or information', () => {
  const tests = { verdict: ['evidence'], test: ['evidence fixed', 'flaky unsteady'] };
  expect(
    compare({ ...tests, finding: ['unproven-change a.js:2'], says: ['fails before'], fails: ['got 130'] }),
  ).toEqual([]);
});
