import { expect, test } from 'vitest';
import { differenceOf, mayBeChance } from '../../server/questions/verdict/printed';

test.for<[string, string[], string[]]>([
  ['a time', ['at 10.5\nok', 'at 11.25\nok'], ['at 9.75\nok', 'at 12.5\nok']],
  ['a clock that ticks during one state only', ['12:00:01', '12:00:01'], ['12:00:00', '12:00:01']],
  ['an address', ['<object at 0x7f0011aa20>'], ['<object at 0x7f0022bb40>']],
  [
    'a moved line',
    ['File "a.py", line 7, in f\nat f (a.js:3:9)'],
    ['File "a.py", line 9, in f\nat f (a.js:5:9)'],
  ],
  ['a path of varying length', ['in /tmp/a-b', 'in /tmp/c'], ['in /tmp/d-e-f', 'in /tmp/g-h-i']],
  ['a line of the first run', ['Compiling\nok', 'ok'], ['Compiling\nok', 'Compiling\nok']],
])('%s is no difference', ([, base, candidate]) => {
  expect(differenceOf(base, candidate)).toBeUndefined();
});

test('a value that differs is found beside noise on its own line', () => {
  expect(
    differenceOf(['start\nis 1 at 100', 'start\nis 1 at 102'], ['start\nis 2 at 99', 'start\nis 2 at 103']),
  ).toEqual({
    before: ['is 1 at …'],
    after: ['is 2 at …'],
  });
});

test('spacing, and a line that only one state prints, are differences', () => {
  expect(differenceOf(['a  b'], ['a b'])).toEqual({ before: ['a  b'], after: ['a b'] });
  expect(differenceOf(['warning\nok'], ['ok'])).toEqual({ before: ['warning'], after: [] });
});

test('durations and orders take more runs to believe than values do', () => {
  const chance = (before: string, after: string) => mayBeChance({ before: [before], after: [after] });
  expect([
    chance('in 0.12 seconds', 'in 0.13 seconds'),
    chance('{a, b}', '{b, a}'),
    chance('is 1', 'is 2'),
  ]).toEqual([true, true, false]);
});
