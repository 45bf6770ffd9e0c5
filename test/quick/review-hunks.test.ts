import { describe, expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { textEntry } from '../../server/project/store';
import { findHunks } from '../../server/change/hunks/hunks';
import { filesOf, undoing } from '../../server/change/variants';
import { groupsFor } from '../../server/change/hunks/groups';
import { routineAmong } from '../../server/change/hunks/routine';
import { SourceParser } from '../../server/change/source/parser';

function treeOf(file: string, text: string) {
  return { files: new Map([[file, textEntry(text)]]), read: () => Promise.resolve(text) };
}

async function hunksOf(file: string, before: string, after: string) {
  const change = { root: '', base: treeOf(file, before), candidate: treeOf(file, after), production: [file] };
  return { change, hunks: await findHunks(new SourceParser(LANGUAGES), change, {}, []) };
}

/** Each hunk that is examined, with the file as it is without that hunk, less the lines that are commented out. */
async function examine(file: string, before: string, after: string) {
  const { change, hunks } = await hunksOf(file, before, after);
  return Promise.all(
    hunks
      .filter(({ isWiring }) => !isWiring)
      .map(async (hunk) => ({
        place: `${hunk.kind} ${hunk.line}-${hunk.endLine}`,
        without: (await filesOf(undoing(groupsFor([hunk], hunks)[0]), change))
          .get(file)
          ?.text?.replace(/^(\/\/|#) .*\n?/gm, ''),
      })),
  );
}

describe('no hunk', () => {
  test.each([
    ['a.js', 'f("a", b)\n', "// Why.\nf(\n  'a',\n  b,\n);\n"],
    ['a.js', 'f(1);\nf(2);\n', 'f(1);\r\nf(2);\r\n'],
    ['a.js', 'f(`a\n${ b }`);\n', 'f(`a\r\n${b}`);\n'],
    [
      'a.ts',
      'function f(a) {\n  return a;\n}\n',
      'interface A {\n  b: 1;\n}\nfunction f(a: A): A {\n  return a;\n}\n',
    ],
    [
      'a.py',
      'def f(a):\n  return a\n',
      'def f(a: int) -> int:\n    """Gives it."""\n    return a  # as it is\n',
    ],
    [
      'a.py',
      'import os\ndef f():\n    return 1\n\ndef dead():\n    return os.sep\n',
      'def f():\n    return 1\n',
    ],
    ['a.rs', 'fn f() {}\n', 'fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { f() }\n}\n'],
  ])('is found in %s: %j', async (file, before, after) => {
    expect(await examine(file, before, after)).toEqual([]);
  });
});

test('a change of indentation is a hunk in Python', async () => {
  const before = 'for a in b:\n    f(a)\n    g()\n';
  expect(await examine('a.py', before, before.replace('    g', 'g'))).toEqual([
    { place: 'edit 3-3', without: before },
  ]);
});

test.each([
  ['a.js', 'f(`Hello${a}`);\n', 'f(`Hello ${a}`);\n'],
  ['a.js', 'f(`${a}${b}`);\n', 'f(`${a}\n${b}`);\n'],
  ['a.py', 'f(f"{a}{b}")\n', 'f(f"{a} {b}")\n'],
  ['a.py', 'f(f"one\\n{a}")\n', 'f(f"two\\n{a}")\n'],
  ['a.py', 'f(f"""A {a} (\n    {b}\n);""")\n', 'f(f"""A {c} (\n    {b}\n);""")\n'],
  ['a.js', 'f(`A ${a} (\n  ${b}\n);`);\n', 'f(`A ${a} (\n  ${c}\n);`);\n'],
])(
  'an edit to an interpolated string in %s is a hunk, which is undone whole: %j',
  async (file, before, after) => {
    expect((await examine(file, before, after)).map(({ without }) => without)).toEqual([before]);
  },
);

test('a blank in JSX is a hunk, unless it only lays out the lines', async () => {
  const before = 'f(<p>Hello{a}</p>);\n';
  expect(await examine('a.jsx', before, 'f(<p>Hello {a}</p>);\n')).toHaveLength(1);
  expect(await examine('a.jsx', before, 'f(<p>\n  Hello\n  {a}\n</p>);\n')).toEqual([]);
});

test('a new member of a type does not take the bracket that closes it', async () => {
  const code = (member: string, value: string) =>
    `function f(\n  a: {\n    b: B;\n${member}  }\n) {\n  g();\n  return ${value};\n}\n`;
  expect(await examine('a.ts', code('', 'a.b'), code('    c: C;\n', 'a.c'))).toEqual([
    { place: 'edit 8-8', without: code('    c: C;\n', 'a.b') },
  ]);
});

test('separate edits are undone one at a time', async () => {
  expect(await examine('a.js', 'a(1);\nb();\nc();\nd();\n', 'a(2);\nb();\nd();\n')).toEqual([
    { place: 'edit 1-1', without: 'a(1);\nb();\nd();\n' },
    { place: 'removal 3-3', without: 'a(2);\nb();\nc();\nd();\n' },
  ]);
});

test('the two ends of a new block are one hunk', async () => {
  const before = 'function f() {\n  a();\n  b();\n}\n';
  const after = 'function f() {\n  if (ok) {\n    a();\n    b();\n  }\n}\n';
  expect(await examine('a.js', before, after)).toEqual([{ place: 'edit 2-6', without: before }]);
});

test.each([
  [
    'def f():\n    return 1\n',
    'def f():\n    def g():\n        """Gives 1.\n\n        Always."""\n        return 1\n    return g()\n',
  ],
  ['A = 1\n', 'A = 2\nif A:\n    class Late(Exception):\n        """Too late."""\n'],
])('a docstring is undone with its definition: %j', async (before, after) => {
  expect((await examine('a.py', before, after)).map(({ without }) => without)).toEqual([before]);
});

test('a handler that an old function registers by a decorator is a new function', async () => {
  const handler = (name: string) => `    @app.tool()\n    def ${name}():\n        return "${name}"\n\n`;
  const [before, after] = [
    ['a', 'c'],
    ['a', 'b', 'c'],
  ].map((names) => `def register(app):\n${names.map(handler).join('')}`);
  const hunks = await examine('a.py', before, after);
  expect(hunks.map(({ place }) => place)).toEqual(['new-function 7-8']);
  expect(hunks[0].without).toContain('def b():\n        return None\n');
});

test('a Go import goes back with its only use', async () => {
  const before = 'package a\nfunc F(s string) string {\n\treturn s\n}\n';
  const after = 'package a\nimport "strings"\nfunc F(s string) string {\n\treturn strings.ToLower(s)\n}\n';
  expect(await examine('a.go', before, after)).toEqual([{ place: 'edit 4-4', without: before }]);
});

test.each([
  ['a.js', 'const f = (a) => a + 1;\n', 'const f = (a) => (1 ? undefined : a + 1);\n'],
  [
    'a.js',
    'class A extends B { constructor() { super(); go(); } }\n',
    'super(); if (1) return undefined; go();',
  ],
  ['a.py', 'def f():\n    """One."""\n    return 1\n', '"""One."""\n    return None\n    return 1'],
  ['a.go', 'package a\nfunc F() ([]T, error) { return g() }\n', 'return *new([]T), *new(error) }'],
  ['a.rs', 'fn f() -> io::Result<u8> { g() }\n', 'return Ok(Default::default());'],
  ['A.java', 'class A {\n  boolean f() { return g(); }\n}\n', 'if (true) return false;'],
  ['a.c', 'struct p f(void) { return g(); }\n', 'return (struct p){0};'],
])('a new function in %s is emptied: %j', async (file, after, emptied) => {
  const hunks = await examine(file, '', after);
  expect(hunks.map(({ place }) => place.split(' ')[0])).toEqual(['new-function']);
  expect(hunks[0].without).toContain(emptied);
});

describe('a hunk that only renames', () => {
  async function renames(file: string, before: string, after: string) {
    const { hunks } = await hunksOf(file, before, after);
    return hunks.filter(({ isWiring }) => !isWiring).map(({ isRename = false }) => isRename);
  }

  test.each([
    ['a.js', 'function f(old) {\n  g();\n  return old;\n}\nfunction h(fresh) {}\n'],
    ['a.py', 'class A:\n    def f(self):\n        self.old = 1\n    def g(self):\n        return self.old\n'],
    ['a.go', 'package a\nfunc old() int {\n\treturn 1\n}\nfunc F() int {\n\treturn old()\n}\n'],
    ['a.rs', 'fn f() -> i32 {\n    let old = 1;\n    g();\n    old\n}\n'],
    ['A.java', 'class A {\n  private int old;\n  void g() {}\n  int f() { return old; }\n}\n'],
    ['a.c', 'static int old(void) {\n  return 1;\n}\nint f(void) {\n  return old();\n}\n'],
  ])('is known in %s', async (file, before) => {
    const found = await renames(file, before, before.replaceAll('old', 'fresh'));
    expect(new Set(found)).toEqual(new Set([true]));
  });

  test.each([
    ['another import', 'a.py', 'from math import old\ng()\nx = old(1)\n'],
    ['another function', 'a.js', 'f(Math.old(1));\n'],
    ['an override', 'a.py', 'class A(B):\n    def old(self):\n        return 1\n'],
    ['a key of the result', 'a.js', 'function f() {\n  const old = 1;\n  g();\n  return { old };\n}\n'],
    [
      'a name that was read already',
      'a.js',
      'function f() {\n  let old = 1;\n  g(fresh);\n  return old;\n}\n',
    ],
  ])('is not %s', async (_name, file, before) => {
    const found = await renames(file, before, before.replaceAll('old', 'fresh'));
    expect(new Set(found)).toEqual(new Set([false]));
  });

  test('is not one that changes a value too', async () => {
    const before = 'function f() {\n  const old = 1;\n  g();\n  return old;\n}\n';
    expect(await renames('a.js', before, before.replaceAll('old', 'fresh').replace('1', '2'))).toEqual([
      false,
      false,
    ]);
  });
});

test('an import that is undone takes along only the hunks of its own file', async () => {
  const treeWith = (texts: Record<string, string>) => ({
    files: new Map(Object.entries(texts).map(([file, text]) => [file, textEntry(text)])),
    read: (file: string) => Promise.resolve(texts[file]),
  });
  const change = {
    root: '',
    base: treeWith({ 'a.py': 'import os\nA = 1\nB = os.sep\n', 'b.py': 'import json\nC = 1\n' }),
    candidate: treeWith({
      'a.py': 'import json\nA = 1\nB = json.dumps(1)\n',
      'b.py': 'import json\nC = json.dumps(2)\n',
    }),
    production: ['a.py', 'b.py'],
  };
  const hunks = await findHunks(new SourceParser(LANGUAGES), change, {}, []);
  const [narrowest] = groupsFor([hunks[1]], hunks);
  expect(narrowest.map(({ file, line }) => `${file}:${line}`)).toEqual(['a.py:1', 'a.py:3']);
});

describe('a routine hunk', () => {
  async function routine(file: string, before: string, after: string) {
    const { hunks } = await hunksOf(file, before, after);
    return hunks.flatMap((hunk) => (hunk.isWiring ? [] : routineAmong(hunks).has(hunk)));
  }
  const steps = '  open(a);\n  write(a);\n  close(a);\n';

  test.each([
    ['a.js', 'show("The file is gone.");\n', 'show(\n  "The file was " +\n  `removed from ${place}.`,\n);\n'],
    ['a.py', 'show(f"Issued {name} for you")\n', 'show(\n  f"Issued {name} for you, "\n  "as asked."\n)\n'],
    ['a.js', 'open();\nwarn();\nclose();\n', 'open();\nclose();\n'],
    [
      'a.js',
      `function save(a) {\n  lock();\n${steps}}\n`,
      `function save(a) {\n  lock();\n  store(a);\n}\nfunction store(a) {\n${steps}}\n`,
    ],
    [
      'a.js',
      `function keep(a) {\n${steps}${steps}}\nstart();\nkeep(1);\n`,
      `function store(a) {\n${steps}${steps}  return a;\n}\nstart();\nstore(1);\n`,
    ],
  ])('only rewords, removes or moves in %s: %j', async (file, before, after) => {
    expect(new Set(await routine(file, before, after))).toEqual(new Set([true]));
  });

  test.each([
    ['a.js', 'run("SELECT a FROM b WHERE c = 1");\n', 'run("SELECT a FROM b WHERE c > 1");\n'],
    ['a.js', 'send("Bearer a");\n', 'send("Basic a");\n'],
    ['a.js', 'if (a && b) f();\n', 'if (a) f();\n'],
    ['a.js', 'f(a - b);\n', 'f(b - a);\n'],
    ['a.js', 'open();\n', 'open();\nshow("The file is open.");\n'],
    ['a.py', 'for a in b:\n    f(a)\n    g()\n', 'for a in b:\n    f(a)\ng()\n'],
  ])('is not found in %s: %j', async (file, before, after) => {
    expect(await routine(file, before, after)).toEqual([false]);
  });
});
