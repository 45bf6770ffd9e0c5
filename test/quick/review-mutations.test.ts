import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import type { Hunk } from '../../server/change/hunks/hunks';
import { mutationsIn } from '../../server/questions/search/mutations';
import { SourceParser } from '../../server/change/source/parser';

test.each([
  ['a.js', 'function f(n) { return n > 50 ? 0 : 5; }', ['n >= 50']],
  [
    'a.py',
    'def f(a, b):\n    if a.old() and b > 2:\n        return True\n',
    ['b > 2', 'a.old()', 'b >= 2', 'False'],
  ],
  ['a.go', 'package a\nfunc F(n int) int { return n + 1 }', ['n - 1']],
  ['a.rs', 'fn f(n: u8) -> bool { n <= 9 }', ['n < 9']],
  ['A.java', 'class A { int f(int n) { return n * 2 - 1; } }', ['n * 2 + 1']],
  ['a.go', 'package a\nfunc F(n, m int) bool { return n > m }', []],
  ['a.go', 'package a\nfunc F(n int) bool { m := g(); return n > m }', []],
  ['a.go', 'package a\nfunc (s S) F(n int) bool { return n > s.most }', []],
  ['a.go', 'package a\nfunc F(n int) bool { return n > limits.Most }', ['n >= limits.Most']],
  ['a.rs', 'fn f(n: u8, m: u8) -> bool { let k = m; n > k }', []],
  ['A.java', 'class A { boolean f(int n, int m) { return n > m; } }', []],
  ['a.c', 'int f(int n, int m) { return n > m; }', []],
  ['a.go', 'package a\nfunc F(s string) bool { return s == "" || s == "none" }', ['s == ""']],
  ['a.go', 'package a\nfunc F(s []int, i, n int) bool { return i <= n && len(s) > 0 }', []],
  ['A.java', 'class A { boolean f(B a, B b) { return a.compareTo(b) < 0; } }', []],
  ['a.js', 'function f(n) { return n * 2; }', ['n + 2']],
  ['a.js', 'function f(a) { for (let i = a.length - 1; i > 3; i--) g(i); }', []],
  ['a.go', 'package a\nfunc F(a []int) { sort.Slice(a, func(i, j int) bool { return a[i] < a[j] }) }', []],
  ['a.c', 'int f(int n) { return n >= 3; }', ['n > 3']],
  ['a.js', 'function f(n) { if (n > 100) return 100; return n; }', []],
  ['a.js', 'function f(n) { logger.debug(n + 1); throw new Error(n - 1); }', []],
  ['a.py', 'def f(a, b):\n    if b == a:\n        raise E\n    return g(a > b)\n', []],
  [
    'a.go',
    'package a\nfunc F(c, v int) int { if c > 0 { return 1 }\nif c == 0 && v != 2 { return 2 }\nreturn 3 }',
    ['c >= 0', 'c == 0'],
  ],
  [
    'a.go',
    'package a\nfunc F(i int) error { s := ""\nif i > 1 { s += "s" }\nreturn fmt.Errorf("item%s", s) }',
    [],
  ],
  ['a.py', 'def f(i):\n    s = ""\n    if i > 1:\n        s = "s"\n    return s\n', ['i >= 1']],
  ['a.js', "function f(n) { return 'a' + n; }", []],
  ['a.go', 'package a\nfunc F(n int) error { if err != nil { return wrap(n+1, err) }\nreturn nil }', []],
])('the wrong versions of %s: %s', async (file, text, expected) => {
  const source = await new SourceParser(LANGUAGES).parse(file, text);
  const mutations = mutationsIn(source!, { line: 1, endLine: 9, kind: 'edit' } as Hunk, () => true);
  expect(mutations.map(({ becomes }) => becomes)).toEqual(expected);
});
