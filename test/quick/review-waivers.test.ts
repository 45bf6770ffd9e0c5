import { expect, test } from 'vitest';
import type { Finding } from '../../server/protocol/findings';
import { applyWaivers, commentWaivers, trailerWaivers } from '../../server/questions/waivers';

const at = (line: number, kind = 'placeholder') => ({ kind, file: 'a b.py', line }) as Finding;
const waivedLines = (text: string) =>
  applyWaivers(
    [at(1), at(2), at(3), at(4), at(2, 'swallowed-error')],
    commentWaivers('a b.py', text),
  ).waived.map(({ line }) => line);

test.each([
  ['# probative-allow placeholder: next week\nf()\ng()\n', [1, 2]],
  ['f()  # probative-allow placeholder: next week\ng()\n', [1]],
  ['/* probative-allow placeholder: next week */\r\n@cached\r\ndef f():\r\n  g()', [1, 2, 3]],
  ['# probative-allow placeholder:\nf()\n', []],
  ['/* probative-allow placeholder: */\nf()\n', []],
  ['help("probative-allow placeholder: why")\nf()\n', []],
])('the comment in %j waives lines %j', (text, lines) => {
  expect(waivedLines(text)).toEqual(lines);
});

test('a trailer waives one kind in one file, and needs a reason', () => {
  const message =
    'Fix\n\nProbative-Allow: placeholder a b.py: see: the plan\nProbative-Allow: swallowed-error a b.py: \n';
  const { findings, waived } = applyWaivers(
    [at(9), at(2, 'swallowed-error'), { ...at(9), file: 'c.py' }],
    trailerWaivers(message, 'commit 1'),
  );
  expect(waived).toEqual([{ ...at(9), waiver: { reason: 'see: the plan', source: 'commit 1' } }]);
  expect(findings).toHaveLength(2);
});
