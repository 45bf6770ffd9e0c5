import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import type { Hunk } from '../../server/review/hunks/hunks';
import { mutationsIn } from '../../server/review/search/mutations';
import { SourceParser } from '../../server/review/source/parser';

test.each([
  ['a.js', 'function f(n) { return n > 50 ? 0 : 5; }', ['n >= 50']],
  [
    'a.py',
    'def f(a, b):\n    if a.old() and b > 2:\n        return True\n',
    ['b > 2', 'a.old()', 'b >= 2', 'False'],
  ],
  ['a.go', 'package a\nfunc F(n int) int { return n + 1 }', ['n - 1']],
  ['a.rs', 'fn f(n: u8) -> bool { n <= 9 }', ['n < 9']],
  ['A.java', 'class A { int f(int n) { return n * 2; } }', ['n + 2']],
  ['a.c', 'int f(int n) { return n >= 3; }', ['n > 3']],
  ['a.js', 'function f(n) { if (n > 100) return 100; return n; }', []],
  ['a.js', 'function f(n) { logger.debug(n + 1); throw new Error(n - 1); }', []],
  ['a.js', "function f(n) { return 'a' + n; }", []],
  ['a.go', 'package a\nfunc F(n int) error { if err != nil { return wrap(n+1, err) }\nreturn nil }', []],
])('the wrong versions of %s: %s', async (file, text, expected) => {
  const source = await new SourceParser(LANGUAGES).parse(file, text);
  const mutations = mutationsIn(source!, { line: 1, endLine: 9, kind: 'edit' } as Hunk, () => true);
  expect(mutations.map(({ becomes }) => becomes)).toEqual(expected);
});
