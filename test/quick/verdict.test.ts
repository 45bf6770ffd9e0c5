import { expect, test } from 'vitest';
import { judgeCheck, judgeTest, type TestFacts } from '../../server/questions/verdict/judge';

const passes = { kind: 'passes', outcome: 'passed' } as const;
const fails = { kind: 'fails', outcome: 'failed', message: 'AssertionError: 1 == 2' } as const;
const unfair = { kind: 'unfair', outcome: 'missing', why: 'it was never reported' } as const;
const failed = { outcome: 'failed', message: 'Error: no' } as const;

test.for<[string | undefined, string, Partial<TestFacts>]>([
  ['evidence', '1 == 2', { base: fails }],
  ['evidence', 'never ends', { base: { kind: 'fails', outcome: 'hung' } }],
  ['evidence', '1 == 2', { base: fails, gold: passes, baseDoubts: { pass: 'the fix may be there' } }],
  ['guard', 'no proof of a fix', { base: passes, baseDoubts: { failure: 'a package moved' } }],
  ['guard', 'only after another test has failed', { base: { ...passes, dragged: true } }],
  [
    'new-api',
    'needs third, which this change adds',
    { base: { kind: 'new-api', outcome: 'unloaded', missing: 'third' } },
  ],
  ['misleading', 'known fix', { base: passes, gold: fails }],
  ['candidate-specific', 'known fix too', { base: fails, gold: fails }],
  ['failing', 'A regression', { candidate: failed, base: passes }],
  ['failing', 'It fails with the change', { candidate: failed, base: fails }],
  ['flaky', 'then passed', { candidate: { ...failed, isFlaky: true } }],
  ['flaky', 'neither is proof', { base: { kind: 'flaky', outcome: 'failed' } }],
  [
    'inconclusive',
    'The disk is full',
    { candidate: failed, base: passes, candidateDoubt: 'The disk is full.' },
  ],
  ['inconclusive', 'the fix may be there', { base: passes, baseDoubts: { pass: 'the fix may be there' } }],
  ['inconclusive', 'a package moved', { base: fails, baseDoubts: { failure: 'a package moved' } }],
  ['inconclusive', 'never reported', { base: unfair }],
  ['inconclusive', 'on the known fix', { base: fails, gold: unfair }],
  ['inconclusive', 'not run without the change', {}],
  [undefined, 'Skipped', { candidate: { outcome: 'skipped' }, base: fails }],
])('%s, saying "%s"', ([verdict, words, facts]) => {
  const judged = judgeTest({ candidate: { outcome: 'passed' }, baseDoubts: {}, ...facts });
  expect(judged.verdict).toBe(verdict);
  expect(judged.reason).toContain(words);
});

test("a check has the first of its tests' verdicts, in a fixed order", () => {
  const order = [
    'failing',
    'evidence',
    'flaky',
    'inconclusive',
    'candidate-specific',
    'new-api',
    'misleading',
    'guard',
  ] as const;
  for (const [at, verdict] of order.entries()) {
    const tests = order.slice(at).map((each) => ({ verdict: each, reason: '' }));
    expect(judgeCheck(tests.reverse(), true).verdict).toBe(verdict);
  }
  expect(judgeCheck([{ reason: 'Skipped.' }], true)).toMatchObject({
    verdict: 'no-tests',
    reason: expect.stringContaining('1 was skipped'),
  });
});
