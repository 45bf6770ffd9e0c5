import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { filesWithNothingToProve } from '../../server/change/nothing-to-prove';
import { SourceParser } from '../../server/change/source/parser';
import { memoryChange } from '../support/memory-tree';

async function needsTest(file: string, before: string, after: string | undefined, config = {}) {
  const { trees, changes } = memoryChange({ [file]: [before, after] });
  return !(await filesWithNothingToProve(new SourceParser(LANGUAGES), trees, changes, config)).has(file);
}

test.each([
  ['shop/__init__.py', '__version__ = "1.4.0"\n', '__version__ = "1.5.0"\n'],
  ['version.go', 'package a\nconst Version = "v2.0.1"\n', 'package a\nconst Version = "v2.1.0"\n'],
  ['version.h', '#define LIB_MINOR_VERSION 18\n', '#define LIB_MINOR_VERSION 19\n'],
  ['version.py', 'VERSION_MINOR = 4\n', 'VERSION_MINOR = 5\n'],
  ['a.js', 'start({\n  version: "0.3.0",\n});\n', 'start({\n  version: "0.5.0",\n});\n'],
  ['VERSION', '1.0.0\n', '1.0.1\n'],
  [
    'a.py',
    'def f(x):\n    return x\n',
    'import logging\nlog = logging.getLogger(__name__)\ndef f(x):\n    log.debug("f")\n    return x\n',
  ],
  ['a.ts', "import { a, b } from './c';\nf(a);\n", "import { a } from './c';\nf(a);\n"],
  ['a.py', 'def f():\n    return 1\ndef g():\n    return 2\n', 'def f():\n    return 1\n'],
  ['old.js', 'f();\n', undefined],
  ['a.js', "z.number().describe('In minutes');\n", "z.number().describe('In minutes, ' + 'such as 60');\n"],
  ['a.py', 'p.add_argument("-q", help="say less")\n', 'p.add_argument("-q", help="print nothing")\n'],
  [
    'a.js',
    "s = { type: 'string', description: 'A name' };\n",
    "s = { type: 'string', description: 'The name' };\n",
  ],
  ['a.ts', 'function f(p: {\n  a: string;\n}) {}\n', 'function f(p: {\n  a: string;\n  b?: number;\n}) {}\n'],
  ['a.py', 'class A(TypedDict):\n    a: int\n', 'class A(TypedDict):\n    a: int\n    b: str\n'],
  ['a.ts', 'export type A = 1;\nf();\n', 'export type A = 1 | 2;\nexport type { B } from "./b";\nf();\n'],
  [
    'package.json',
    '{"exports":{"import":"./a.js"}}',
    '{"exports":{"import":{"types":"./a.d.ts","default":"./a.js"}}}',
  ],
  ['a.py', 'T = t.TypeVar("T", bound=str)\n', 'T = t.TypeVar("T", bound=str | bytes)\n'],
  ['a.py', 'x = 1\ndef __getattr__(name):\n    return 1\n', 'x = 1\n'],
  ['a.js', 'f(a ?? b ? 1 : 2, a && b || c);\n', 'f((a ?? b) ? 1 : 2, (a && b) || c);\n'],
  ['a.py', 'if (a and b):\n    f((a * b) + c)\n', 'if a and b:\n    f(a * b + c)\n'],
  ['a.go', 'package a\nvar x = (a * b) + c\n', 'package a\nvar x = a*b + c\n'],
  ['a.rs', 'fn f() -> i32 {\n    (a * b) + c\n}\n', 'fn f() -> i32 {\n    a * b + c\n}\n'],
  ['a.ts', "export const VERSION: string = '1.0.0';\n", "export const VERSION: string = '1.1.0-rc.1';\n"],
  ['a.rs', 'const VERSION: &str = "1.0.0";\n', 'const VERSION: &str = "1.1.0";\n'],
  ['app/manifest.json', '{\n  "version": "1.0.0",\n  "a": 1\n}', '{\n  "version": "1.0.1",\n  "a": 1\n}'],
  ['a.js', 'f(q);\n', 'logger.info(`size ${q.length}`, q.id);\nf(q);\n'],
  ['package.json', '{"main":"a.js"}', '{"main":"a.js","funding":"x"}'],
  ['a.py', "f(f'{a} b', 'it\\'s')\n", 'f(f"{a} b", "it\'s")\n'],
  ['a.py', 'a = (1, 2)\nb = c[1, 2]\n', 'a = (1, 2,)\nb = c[1, 2,]\n'],
  ['a.py', 'a = b or \\\n    c\n', 'a = b or c\n'],
  ['a.ts', 'class A {\n  b = 1\n  c = 2\n}\n', 'class A {\n  b = 1;\n  c = 2;\n}\n'],
  [
    'a.go',
    '// Package a adds.\npackage a\n//go:generate x\nimport "C2"\n',
    'package a\n//go:generate y\nimport "C2"\n',
  ],
  ['a.go', 'package a\n// Old.\n\n// int n;\nimport "C"\n', 'package a\n// New.\n\n// int n;\nimport "C"\n'],
  ['a.js', 'if (a) f(); else g();\n', 'if (a)\n  f()\nelse\n  g()\n'],
  [
    'a.py',
    '@app.route("/")\ndef f(n):\n    return n\n',
    '@app.route("/")\ndef f(n: str) -> str:\n    return n\n',
  ],
  ['a.py', 'import typer\ndef f(n):\n    return n\n', 'import typer\ndef f(n: str):\n    return n\n'],
  [
    'a.ts',
    '@Injectable()\nclass A {\n  f(b: any) {}\n}\n',
    '@Injectable()\nclass A {\n  f(b: Order) {}\n}\n',
  ],
  ['a.ts', 'class A {\n  f(@Body() b: Map<any>) {}\n}\n', 'class A {\n  f(@Body() b: Map<Order>) {}\n}\n'],
])('%s leaves nothing to prove: %s', async (file, before, after) => {
  expect(await needsTest(file, before, after)).toBe(false);
});

test.each([
  ['a.js', 'start({\n  version: 1,\n});\n', 'start({\n  version: 2,\n});\n'],
  ['a.py', 'MIN_VERSION = "1.4.0"\n', 'MIN_VERSION = "1.5.0"\n'],
  ['a.js', "import { a } from './c';\nf(a);\n", "import { a } from './d';\nf(a);\n"],
  [
    'a.js',
    "pay({ type: 'fee', description: 'Late fee' });\n",
    "pay({ type: 'fee', description: 'Early fee' });\n",
  ],
  ['a.js', "cli.option('-q, --quiet mode');\n", "cli.option('-s, --silent mode');\n"],
  ['a.py', '@dataclass\nclass A:\n    a: int\n', '@dataclass\nclass A:\n    a: int\n    b: str\n'],
  ['a.js', "console.log('a');\n", "console.log('b');\n"],
  ['a.js', 'function f(x) {\n  if (!x) throw 1;\n  return x;\n}\n', 'function f(x) {\n  return x;\n}\n'],
  ['a.py', 'def f(q):\n    return q\n', 'def f(q):\n    if q.full():\n        return None\n    return q\n'],
  ['a.js', 'f((a + b) * c);\n', 'f(a + b * c);\n'],
  ['a.js', 'f(x -\n  (a - b));\n', 'f(x -\n  a - b);\n'],
  ['a.js', 'f((a + b) * (c + d));\n', 'f(a + b * c + d);\n'],
  ['a.js', 'f(() => ({}));\n', 'f(() => {});\n'],
  ['a.js', 'f((a?.b).c);\n', 'f(a?.b.c);\n'],
  ['a.js', 'x = (await f()).y;\n', 'x = await f().y;\n'],
  ['a.py', 'x = (not a) == b\n', 'x = not a == b\n'],
  ['a.py', 'x = (a < b) < c\n', 'x = a < b < c\n'],
  ['a.py', 'x = (-a) ** 2\n', 'x = -a ** 2\n'],
  ['a.c', 'int x = TWICE((a + b));\n', 'int x = TWICE(a + b);\n'],
  ['a.js', "exports.ok = (v) => gte(v, '18.0.0');\n", "exports.ok = (v) => gte(v, '99.0.0');\n"],
  ['a.js', "const OLDEST = '18.0.0';\n", "const OLDEST = '99.0.0';\n"],
  [
    'a.py',
    'def f(a):\n    version = 1\n    return version\n',
    'def f(a):\n    version = 2\n    return version\n',
  ],
  ['app/limits.json', '{\n  "oldest": "1.0.0"\n}', '{\n  "oldest": "9.0.0"\n}'],
  ['a.js', 'f(q);\n', 'logger.info(q.pop());\nf(q);\n'],
  ['a.js', 'f(n);\n', 'logger.info(`${n++}`);\nf(n);\n'],
  ['a.js', 'f(q);\n', 'if (q.pop()) logger.info(q);\nf(q);\n'],
  ['a.rs', 'fn f() {\n    g(q);\n}\n', 'fn f() {\n    info!("{}", q.pop());\n    g(q);\n}\n'],
  ['page.html', '<a>', '<b>'],
  ['a.py', 'f(f"{a:.2f}")\n', 'f(f"{a:.3f}")\n'],
  ['a.py', 'f(f"{a:%Y%m}")\n', 'f(f"{a:%Y-%m}")\n'],
  ['a.js', `f('where a = "x"');\n`, `f("where a = 'x'");\n`],
  ['a.py', 'NAME = "a",\n', 'NAME = "a"\n'],
  ['a.py', 'a = f()\n', 'a, = f()\n'],
  ['a.js', 'if (a); f();\n', 'if (a) f();\n'],
  ['a.jsx', 'f(<p>{a}{b}</p>);\n', 'f(<p>{a} {b}</p>);\n'],
  ['a.go', 'package a\n//go:embed a.txt\nvar s string\n', 'package a\n//go:embed b.txt\nvar s string\n'],
  ['a.go', '//go:build linux\n\npackage a\n', '//go:build ignore\n\npackage a\n'],
  ['a.go', 'package a\n\n// #define N 1\nimport "C"\n', 'package a\n\n// #define N 2\nimport "C"\n'],
  ['a.go', 'package a\n/* int n = 1; */\nimport "C"\n', 'package a\n/* int n = 2; */\nimport "C"\n'],
  [
    'a.go',
    'package a\n// int n = 1;\n// int m;\nimport "C"\n',
    'package a\n// int n = 2;\n// int m;\nimport "C"\n',
  ],
  ['a.jsx', '/** @jsx h */\nf(<p />);\n', '/** @jsx jsx */\nf(<p />);\n'],
  ['a.js', 'function f(a) {\n  return\n  a\n}\n', 'function f(a) {\n  return a\n}\n'],
  ['a.js', 'const a = b\n[1].map(f)\n', 'const a = b;\n[1].map(f)\n'],
  ['a.js', 'a\n++\nb\n', 'a++\nb\n'],
  [
    'a.py',
    'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/")\ndef f(n: str):\n    return n\n',
    'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/")\ndef f(n: int):\n    return n\n',
  ],
  [
    'a.py',
    '@mcp.tool()\ndef f(n: int):\n    return n\n',
    '@mcp.tool()\ndef f(n: int | None):\n    return n\n',
  ],
  [
    'a.py',
    'def f(n: Annotated[int, Query(gt=0)]):\n    g(n)\n',
    'def f(n: Annotated[int, Query(gt=1)]):\n    g(n)\n',
  ],
  ['a.ts', 'class A {\n  f(@Body() b: Draft) {}\n}\n', 'class A {\n  f(@Body() b: Order) {}\n}\n'],
  [
    'a.ts',
    '@Injectable()\nexport class A {\n  constructor(private m: FakeMail) {}\n}\n',
    '@Injectable()\nexport class A {\n  constructor(private m: Mail) {}\n}\n',
  ],
])('%s needs a test: %s', async (file, before, after) => {
  expect(await needsTest(file, before, after)).toBe(true);
});

test('build settings need a test once probative.json calls them production', async () => {
  expect(await needsTest('setup.py', 'f(1)', 'f(2)')).toBe(false);
  expect(await needsTest('setup.py', 'f(1)', 'f(2)', { production: ['setup.py'] })).toBe(true);
});
