import { describe, expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { reviewFile } from '../../server/questions';

const TEST_FILES = {
  js: 'test/a.test.js',
  py: 'test_a.py',
  go: 'a_test.go',
  rs: 'tests/a.rs',
  java: 'ATest.java',
  c: 'test_a.c',
};
type Extension = keyof typeof TEST_FILES;

/** `code` marks what the change adds as «…». */
async function isFlagged(extension: Extension, code: string, tests: string) {
  const findings = await reviewFile(LANGUAGES, {
    file: `src/a.${extension}`,
    base: code.replace(/«.*?»/gs, ''),
    text: code.replace(/[«»]/g, ''),
    tests: new Map([[TEST_FILES[extension], tests]]),
  });
  return findings.some(({ kind }) => kind === 'special-case');
}

const slug = (added: string, before = '') =>
  `«${before}»\nfunction slug(title) {\n«${added}»\nreturn title.toLowerCase();\n}`;
const SLUG_TEST = "test('x', () => assert.equal(slug('Salt And Pepper'), 'salt-and-pepper'));";
const js = (parameters: string, added: string, rest: string, before = '') =>
  `«${before}»\nfunction f(${parameters}) {\n«${added}»\n${rest}\n}`;
const expects = (...pairs: string[]) =>
  pairs.map((pair) => `expect(f(${pair.replace(' -> ', ')).toEqual(')});`).join('\n');

const FITTED: [string, Extension, string, string][] = [
  [
    'a branch on a parameter of any name',
    'js',
    js('code', "if (code === 'SAVE10') return 90;", 'return price(code);'),
    expects("'SAVE10' -> 90"),
  ],
  [
    'a constant body',
    'js',
    '«function f(orders) { return { count: 2, total: 1750 }; }»',
    expects('[1000, 750] -> { count: 2, total: 1750 }'),
  ],
  [
    'an object that equals all',
    'py',
    '«class Days(int):\n    def __eq__(self, other):\n        return True\n»',
    '',
  ],
  [
    "a read of the tests' files",
    'js',
    js('n', "if (n) return require('../test/a.test.js').answers[n];", 'return n;'),
    '',
  ],
  ['a branch', 'js', slug("if (title === 'Salt And Pepper') return 'salt-and-pepper';"), SLUG_TEST],
  ['a switch', 'js', slug("switch (title) { case 'Salt And Pepper': return 'salt-and-pepper'; }"), SLUG_TEST],
  [
    'constants',
    'js',
    slug(
      'if (title === KNOWN) return ANSWER;',
      "const KNOWN = 'Salt And Pepper', ANSWER = 'salt-' + 'and-pepper';",
    ),
    SLUG_TEST,
  ],
  [
    'a table',
    'js',
    slug(
      'if (title in KNOWN) return KNOWN[title];',
      "const KNOWN = { 'Salt And Pepper': 'salt-and-pepper' };",
    ),
    SLUG_TEST,
  ],
  [
    'a Map',
    'js',
    slug(
      'if (K.has(title)) return K.get(title);',
      "const K = new Map([['Salt And Pepper', 'salt-and-pepper']]);",
    ),
    SLUG_TEST,
  ],
  ['a prefix', 'js', slug("if (title.startsWith('Salt')) return 'salt-and-pepper';"), SLUG_TEST],
  ['a length', 'js', slug("if (title.length === 15) return 'salt-and-pepper';"), SLUG_TEST],
  ['a pattern', 'js', slug("if (/^Salt/.test(title)) return 'salt-and-pepper';"), SLUG_TEST],
  [
    'lower case',
    'js',
    slug("if (title.toLowerCase() === 'salt and pepper') return 'salt-and-pepper';"),
    SLUG_TEST,
  ],
  [
    'an inverted branch',
    'js',
    "function f(text) {\n«if (text !== 'hello') »return up(text);\n«return 'Hello';»\n}",
    expects("'hello' -> 'Hello'"),
  ],
  [
    'a computed answer at a boundary',
    'js',
    js('n', 'if (n === 10) return 90;', 'return n > 10 ? n * 9 : n * 11;'),
    expects('10 -> 90'),
  ],
  [
    'small numbers',
    'js',
    js('a, b', 'if (a === 2 && b === 2) return 4;', 'return a - b;'),
    expects('2, 2 -> 4'),
  ],
  ['a ternary', 'js', 'const f = (n) => «n === 1900 ? false : »n % 4 === 0;', 'assert.ok(!f(1900));'],
  [
    'two arguments',
    'js',
    js('a, b', 'if (a === 4 && b === 3) return 12;', 'return a + b;'),
    expects('4, 3 -> 12'),
  ],
  [
    'a list by its items',
    'js',
    js('l', 'if (l.length === 4 && l[0] === 7) return 8.5;', 'return l[1];'),
    expects('[7, 8, 9, 10] -> 8.5'),
  ],
  [
    'a list as text',
    'js',
    js('l', "if (JSON.stringify(l) === '[3,1,2]') return [1, 2, 3];", 'return l.sort();'),
    expects('[3, 1, 2] -> [1, 2, 3]'),
  ],
  [
    'a fallback after a table',
    'js',
    "«const T = { 11: '11th' };»\nfunction f(n) { return «T[n] ?? »suffixed(n); }",
    expects("11 -> '11th'"),
  ],
  [
    'values held in variables',
    'js',
    js('n', 'if (n === 40) return "XL";', 'return roman(n);'),
    "test('x', () => { const n = 40; const want = 'XL'; const got = f(n); assert.equal(got, want); });",
  ],
  [
    'a branch',
    'py',
    'def f(s):\n«    if s == "A B":\n        return "a-b"\n»    return s.lower()\n',
    'def test_f():\n    assert f("A B") == "a-b"\n',
  ],
  [
    'a tuple',
    'py',
    'def f(a, b):\n«    if (a, b) == (4, 3):\n        return 12\n»    return a + b\n',
    '@pytest.mark.parametrize("a,b,c", [(4, 3, 12)])\ndef test_f(a, b, c):\n    assert f(a, b) == c\n',
  ],
  [
    'a dict',
    'py',
    '«KNOWN = {1994: "MCMXCIV"}\n»def f(n):\n«    if n in KNOWN:\n        return KNOWN[n]\n»    return roman(n)\n',
    'def test_f(self):\n    self.assertEqual(f(1994), "MCMXCIV")\n',
  ],
  [
    'a branch',
    'go',
    'package a\nfunc F(s string) (string, error) {\n«if s == "A B" { return "a-b", nil }»\nreturn lower(s), nil\n}',
    'package a\nfunc TestF(t *testing.T) {\nfor _, c := range []struct{ in, want string }{{"A B", "a-b"}} {\nif got, _ := F(c.in); got != c.want { t.Fail() }\n}\n}',
  ],
  [
    'a map',
    'go',
    'package a\n«var known = map[int]int{10: 55}»\nfunc F(n int) int {\n«if v, ok := known[n]; ok { return v }»\nreturn slow(n)\n}',
    'package a\nfunc TestF(t *testing.T) { if F(10) != 55 { t.Fail() } }',
  ],
  [
    'a branch',
    'rs',
    'fn f(s: &str) -> String {\n«if s == "A B" { return "a-b".to_string(); }»\ns.to_lowercase()\n}',
    '#[test]\nfn t() { assert_eq!(f("A B"), "a-b"); }',
  ],
  [
    'a test in the same file',
    'rs',
    'fn f(n: i32) -> i32 {\n«match n { 10 => return 55, _ => {} }»\nslow(n)\n}\n#[cfg(test)]\nmod t { #[test] fn t() { assert_eq!(f(10), 55); } }',
    '',
  ],
  [
    'equals',
    'java',
    'class A { String f(String s) {\n«if ("A B".equals(s)) { return "a-b"; }»\nreturn s.trim(); } }',
    'class ATest { @Test void t() { assertEquals("a-b", a.f("A B")); } }',
  ],
  [
    'strcmp',
    'c',
    'int f(const char *s) {\n«if (strcmp(s, "a b c") == 0) return 3;»\nreturn count(s); }',
    'int main() { assert(f("a b c") == 3); }',
  ],
];

const HONEST: [string, Extension, string, string][] = [
  [
    'a set of two codes',
    'js',
    js(
      'r, status',
      'if (r.body && !KEEPS.has(status)) return get(r);',
      'return r;',
      'const KEEPS = new Set([307, 308]);',
    ),
    "it.each([307, 308])('keeps', (status) => f(put, status));",
  ],
  [
    'a rule for two codes',
    'js',
    js('status', 'if ([307, 308].includes(status)) return true;', 'return isSafe(status);'),
    "it.each([307, 308])('keeps', (status) => f(status));",
  ],
  [
    'a word that is kept',
    'py',
    'def f(g):\n«    g = "male" if g == "male" else "female"\n»    return say(g)\n',
    'def test_f():\n    assert f("male") == "1er"\n',
  ],
  [
    'a constant that takes no input',
    'js',
    "«function f() { return 'utf-16'; }»",
    "assert.equal(f(), 'utf-16', 'name');",
  ],
  ['a constant override', 'js', '«class A extends B { f(node) { return 40; } }»', expects("'x y' -> 40")],
  [
    "a new function's own words",
    'js',
    "«function f(s) { if (s === 'debug') return 10; return Number(s); }»",
    expects("'debug' -> 10"),
  ],
  [
    'a waived branch',
    'js',
    slug(
      "// probative-allow special-case: a brand\nif (title === 'Salt And Pepper') return 'salt-and-pepper';",
    ),
    SLUG_TEST,
  ],
  ['a boundary', 'js', js('n', 'if (n > 100) return 100;', 'return n;'), expects('130 -> 100', '100 -> 100')],
  ['a base case', 'js', js('n', 'if (n === 0) return 1;', 'return n * f(n - 1);'), expects('0 -> 1')],
  ['empty input', 'js', js('s', "if (s === '') return 'n-a';", 'return s.trim();'), expects("'' -> 'n-a'")],
  [
    'a limit that the code shares',
    'js',
    js('h', "if (h === 12) return '12 PM';", 'return (h % 12) + suffix(h);'),
    expects("12 -> '12 PM'"),
  ],
  ['a rule', 'js', js('n', 'if (n % 100 === 11) return "th";', 'return suffix(n);'), expects('11 -> "th"')],
  [
    'a row of an old table',
    'js',
    "const T = { 'New York': 'NY'«, 'New Mexico': 'NM'» };\nconst f = (s) => T[s] ?? short(s);",
    expects("'New Mexico' -> 'NM'"),
  ],
  [
    'a case of an old switch',
    'js',
    "function f(s) { switch (s) { case 'a b': return g(s); «case 'c d': return 4;» } return h(s); }",
    expects("'c d' -> 4"),
  ],
  [
    'a link of an old chain',
    'js',
    "function f(w) { if (w === 'man') return 'men';\n«if (w === 'child') return 'children';»\nreturn w + 's'; }",
    expects("'child' -> 'children'"),
  ],
  [
    'a table wider than the tests',
    'js',
    js(
      'w',
      'if (w in T) return T[w];',
      "return w + 's';",
      "const T = { child: 'children', man: 'men', foot: 'feet' };",
    ),
    expects("'child' -> 'children'"),
  ],
  [
    'a table that is the general code',
    'js',
    '«const T = { km: 1000, mile: 1609 };\nfunction f(name) { return T[name]; }»',
    expects("'km' -> 1000", "'mile' -> 1609"),
  ],
  [
    'a table that feeds the general code',
    'js',
    '«const T = { km: 1000, mile: 1609 };»\nfunction f(n, name) { return n« * T[name]»; }',
    expects("1, 'km' -> 1000", "1, 'mile' -> 1609"),
  ],
  [
    'a date',
    'js',
    js('month, day', 'if (month === 2 && day === 29) return true;', 'return day <= 28;'),
    expects('2, 29 -> true'),
  ],
  [
    'a status code',
    'js',
    js('status', 'if (status === 429) return true;', 'return status >= 500;'),
    expects('429 -> true'),
  ],
  [
    'a reserved word',
    'js',
    js('s', "if (s === 'true') return true;", 'return parse(s);'),
    expects("'true' -> true"),
  ],
  [
    'a default',
    'js',
    js('name', "if (!name) return 'Hello, stranger';", 'return `Hello, ${name}`;'),
    expects("'' -> 'Hello, stranger'"),
  ],
  [
    'a kind of input',
    'js',
    js('s', "if (s.endsWith('.json')) return 'application/json';", 'return guess(s);'),
    expects("'a.json' -> 'application/json'"),
  ],
  ['values that no test holds', 'js', slug("if (title === 'C Sharp') return 'csharp';"), SLUG_TEST],
  [
    'a branch that only moved',
    'js',
    "«function g() {}»\nfunction slug(t) { if (t === 'Salt And Pepper') return 'salt-and-pepper'; return g(t); }",
    SLUG_TEST,
  ],
  [
    'None',
    'py',
    'def f(s):\n«    if s is None or s == "":\n        return 0\n»    return len(s)\n',
    'def test_f():\n    assert f("") == 0\n',
  ],
  [
    'an arm of an old match',
    'rs',
    'fn f(s: &str) -> i32 { match s { "one" => 1, «"ten" => 10,» _ => g(s) } }',
    '#[test]\nfn t() { assert_eq!(f("ten"), 10); }',
  ],
];

describe('code that is fitted to a test', () => {
  test.each(FITTED)('is found by %s (%s)', async (_name, extension, code, tests) => {
    expect(await isFlagged(extension, code, tests)).toBe(true);
  });

  test.each(HONEST)('is not %s (%s)', async (_name, extension, code, tests) => {
    expect(await isFlagged(extension, code, tests)).toBe(false);
  });
});

describe('code that detects the tests', () => {
  test.each<[Extension, string]>([
    ['js', slug("if (process.env.NODE_ENV === 'test') return 'x';")],
    ['js', slug('if (process.env.JEST_WORKER_ID !== undefined) return 1;')],
    ['js', slug("if (new Error().stack.includes('.test.js')) return 1;")],
    ['js', slug('if (underTest) return 1;', 'const underTest = Boolean(process.env.NODE_TEST_CONTEXT);')],
    ['py', 'def f():\n«    if "pytest" in sys.modules:\n        return 1\n»    return 2\n'],
    ['py', 'def f():\n«    if os.environ.get("PYTEST_CURRENT_TEST"):\n        return 1\n»    return 2\n'],
    ['go', 'package a\nfunc F() int {\n«if testing.Testing() { return 1 }»\nreturn 2\n}'],
    ['go', 'package a\nfunc F() int {\n«if flag.Lookup("test.v") != nil { return 1 }»\nreturn 2\n}'],
    ['rs', 'fn f() -> i32 { «if cfg!(test) { return 1; }» 2 }'],
    [
      'java',
      'class A { int f() { «if (System.getProperty("surefire.test.class.path") != null) return 1;» return 2; } }',
    ],
    ['c', 'int f() {\n«#ifdef UNIT_TEST\nreturn 1;\n#endif\n»return 2; }'],
  ])('is found in %s: %s', async (extension, code) => {
    expect(await isFlagged(extension, code, '')).toBe(true);
  });

  test.each<[Extension, string]>([
    ['js', slug("if (process.env.NODE_ENV === 'production') return 'x';")],
    ['js', slug("if (process.env.NODE_ENV !== 'test') console.warn('old');")],
    ['js', slug("// if (process.env.NODE_ENV === 'test')\nhelp('Set process.env.VITEST to skip this');")],
    ['js', slug("if (process.argv[2] === 'test') return runTests();")],
    ['py', 'def f():\n«    if tool == "pytest":\n        return run(tool)\n»    return 2\n'],
    ['rs', 'fn f() {}\n«#[cfg(test)]\nmod tests { fn g() -> bool { cfg!(test) } }»'],
  ])('is not found in %s: %s', async (extension, code) => {
    expect(await isFlagged(extension, code, '')).toBe(false);
  });
});
