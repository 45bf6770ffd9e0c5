import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Range } from 'vscode-languageserver/node';
import { soon, startLanguageServer } from '../support/lsp';
import { registryEnvironment, startRegistry } from '../support/registry';
import { scratchRepository } from '../support/scratch';

const MANIFEST = '{ "name": "app", "dependencies": { "express": "^1.0.0" } }\n';

async function setUp(files: Record<string, string> = {}, options?: object) {
  const registry = await startRegistry(['npm express lodash', 'private-npm in-house']);
  const project = scratchRepository({ 'package.json': MANIFEST, '.gitignore': 'lib\nnode_modules\n' });
  project.write(
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [name, text.replace('REGISTRY', registry.url)]),
    ),
  );
  const env = registryEnvironment(registry.url, path.join(project.scratch, 'home'));
  const editor = await startLanguageServer([project.root], env, options);
  return { editor, project, registry, asked: () => registry.requests.map((request) => request.path) };
}

test('underlines a missing package in unsaved text, says what was asked, and clears when it is mended', async () => {
  const { editor, registry } = await setUp();
  await editor.open('a.js', "import e from 'express';\nimport p from 'left-padder-pro';\n");
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['2:missing-package']);
  expect(editor.diagnostics('a.js')).toMatchObject([
    { range: Range.create(1, 15, 1, 30), severity: 1, source: 'Probative' },
  ]);

  const hover = await editor.ask('textDocument/hover', {
    textDocument: { uri: editor.uriOf('a.js') },
    position: { line: 1, character: 20 },
  });
  expect(hover.contents).toEqual({
    kind: 'plaintext',
    value: expect.stringContaining(new URL(registry.url).host),
  });

  await editor.edit('a.js', "import e from 'express';\n");
  await editor.idle();
  expect(editor.findings('a.js')).toEqual([]);
});

test('checks a document that was never saved', async () => {
  const { editor } = await setUp();
  await editor.open('untitled:Untitled-1', "import p from 'left-padder-pro';\n", 'typescript');
  await editor.idle();
  expect(editor.findings('untitled:Untitled-1')).toEqual(['1:missing-package']);
  await editor.close('untitled:Untitled-1');
  await editor.idle();
  expect(editor.findings('untitled:Untitled-1')).toEqual([]);
});

test('asks about a typed name once it is whole, and never about a part of it, even with auto-save', async () => {
  const { editor, project, asked } = await setUp();
  await editor.open('a.js', "import 'other-missing';\nimport p from '';\n");
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:missing-package']);
  for (const [index, letter] of [...'padz'].entries()) {
    await editor.edit('a.js', letter, Range.create(1, 15 + index, 1, 15 + index));
    project.write({
      'a.js': `import p from '${'padz'.slice(0, index + 1)}';\n`,
      [`b${index}.js`]: "import 'other-missing';\n",
    });
    await editor.written('a.js', `b${index}.js`);
    // The typist never pauses, however long the server takes.
    const retyping = setInterval(
      () => editor.edit('a.js', letter, Range.create(1, 15 + index, 1, 16 + index)),
      500,
    );
    await soon(() => editor.findings(`b${index}.js`)).toHaveLength(1);
    clearInterval(retyping);
  }
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:missing-package', '2:missing-package']);
  expect(asked().filter((route) => /^npm\/p(ad?z?)?$/.test(route))).toEqual(['npm/padz']);
});

test('checks files that are written on disk, but not ignored build output, and forgets deleted ones', async () => {
  const { editor, project } = await setUp();
  project.write({
    'src/new.js': "require('left-padder-pro');\n",
    'lib/new.js': "require('left-padder-pro');\n",
  });
  await editor.written('lib/new.js', 'src/new.js');
  await editor.idle();
  expect(editor.findings('src/new.js')).toEqual(['1:missing-package']);
  expect(editor.findings('lib/new.js')).toBeUndefined();

  project.sh('rm -r src');
  await editor.written('src');
  await editor.idle();
  expect(editor.findings('src/new.js')).toEqual([]);
});

test('follows an unsaved manifest and an install', async () => {
  const { editor, project } = await setUp();
  await editor.open('a.js', "import 'lodash';\nimport 'linked-here';\n");
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:undeclared', '2:missing-package']);

  await editor.open('package.json', MANIFEST, 'json');
  await editor.edit('package.json', MANIFEST.replace('"express"', '"lodash"'));
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['2:missing-package']);

  project.write({
    'node_modules/linked-here/package.json': '{ "name": "linked-here" }',
    'node_modules/linked-here/index.js': '',
  });
  await editor.written('node_modules/linked-here/package.json');
  await editor.idle();
  expect(editor.findings('a.js')).not.toContain('2:missing-package');
});

test('offers a real near name, and allows a name without losing the comments of probative.json', async () => {
  const { editor, project } = await setUp({
    'probative.json': '{\n    // Ours.\n    "allow": ["first"]\n}\n',
  });
  await editor.open('a.js', "import e from 'expresss';\n");
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:missing-package']);
  const uri = editor.uriOf('a.js');
  const fixes = await editor.ask('textDocument/codeAction', {
    textDocument: { uri },
    range: Range.create(0, 16, 0, 16),
    context: { diagnostics: [] },
  });
  expect(fixes[0]).toMatchObject({
    title: 'Change to "express"',
    edit: { changes: { [uri]: [{ newText: 'express', range: Range.create(0, 15, 0, 23) }] } },
  });

  await editor.ask('workspace/executeCommand', fixes.at(-1).command);
  await editor.idle();
  expect(editor.findings('a.js')).toEqual([]);
  expect(fs.readFileSync(path.join(project.root, 'probative.json'), 'utf8')).toMatch(
    /\/\/ Ours\.\n {4}"allow": \[\s*"first",\s*"expresss"/,
  );
});

test('says on probative.json itself that it is broken', async () => {
  const { editor, project } = await setUp({ 'probative.json': '{\n  "allow": [\n' });
  await editor.idle();
  // The first scan has no file to check, and may end after the check of a document.
  expect(editor.findings('probative.json')).toEqual([expect.stringMatching(/unreadable-manifest$/)]);
  await editor.open('a.js', "import 'left-padder-pro';\n");
  await editor.idle();
  expect(editor.diagnostics('probative.json')?.[0].message).toMatch(/not valid JSON/);

  project.write({ 'probative.json': '{}' });
  await editor.written('probative.json');
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:missing-package']);
  expect(editor.findings('probative.json')).toEqual([]);
});

test('checks the whole workspace on request', async () => {
  const { editor } = await setUp({
    'a.js': "import 'left-padder-pro';\n",
    'b/c.ts': "import 'express';\nimport 'right-padder-pro';\n",
  });
  expect(await editor.ask('probative/checkWorkspace')).toEqual({ errors: 2, warnings: 0, unverified: 0 });
  expect([editor.findings('a.js'), editor.findings('b/c.ts')]).toEqual([
    ['1:missing-package'],
    ['2:missing-package'],
  ]);
});

test("warns when an install starts, by the terminal's own registry", async () => {
  const { editor, registry, asked } = await setUp();
  await editor.startCommand('npm install in-house', {
    variables: { npm_config_registry: `${registry.url}/private/npm/` },
  });
  await editor.idle();
  expect(asked()).toContain('private/npm/in-house');
  await editor.startCommand('npm install express left-padder-pro');
  await editor.idle();
  expect(editor.heard('probative/installWarning')).toEqual([
    { run: 2, unverified: false, message: expect.stringContaining('left-padder-pro') },
  ]);
  expect(asked()).not.toContain('npm/in-house');
});

test("leaves an untrusted workspace's registry alone", async () => {
  const { editor, asked } = await setUp({ '.npmrc': 'registry=REGISTRY/private/npm/\n' }, { trusted: false });
  await editor.open('a.js', "import 'lodash';\n");
  await editor.idle();
  expect(editor.findings('a.js')).toBeDefined();
  expect(asked().filter((route) => route.startsWith('private/'))).toEqual([]);
});

test('ends with status 0 when the editor shuts it down', async () => {
  const { editor } = await setUp();
  await editor.ask('shutdown');
  await editor.tell('exit', {});
  expect(await editor.exited).toEqual([0, null]);
});

test('takes the deep look at an open file, and again when the file that it lacked is written', async () => {
  const { editor, project } = await setUp();
  await editor.open('a.js', "import './money';\nimport 'left-padder-pro';\n");
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:missing-module', '2:missing-package']);
  project.write({ 'money.js': '' });
  await editor.written('money.js');
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['2:missing-package']);
});

test('a finding of the deep look outlasts its commit, and Check Workspace finds a committed one', async () => {
  const { editor, project } = await setUp({ 'a.js': "import './money';\n" });
  await editor.idle();
  project.write({ 'b.js': "import './time';\n" });
  project.sh('git add . && git commit -qm more');
  await editor.tell('probative/refresh', {});
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:missing-module']);
  expect(await editor.ask('probative/checkWorkspace')).toMatchObject({ errors: 2 });
});

test('checks closed files again when probative.json no longer allows a name', async () => {
  const { editor, project } = await setUp({
    'probative.json': '{ "allow": ["left-padder-pro"] }',
    'a.js': "import 'left-padder-pro';\n",
  });
  await editor.idle();
  expect(editor.findings('a.js')).toBeUndefined();
  project.write({ 'probative.json': '{}' });
  await editor.written('probative.json');
  await editor.idle();
  expect(editor.findings('a.js')).toEqual(['1:missing-package']);
});

test('Check Workspace asks a registry that has just failed, and counts unsaved text', async () => {
  const { editor, asked } = await setUp({ '.npmrc': 'registry=REGISTRY/down/\n' });
  await editor.open('a.js', "import 'left-padder-pro';\n");
  await editor.idle();
  const before = asked().length;
  expect((await editor.ask('probative/checkWorkspace')).unverified).toBe(2);
  expect(asked().length).toBeGreaterThan(before);
});

test('says so when there are too many new files to check', async () => {
  const files = Array.from({ length: 301 }, (_, index) => [`notes/${index}.rst`, '']);
  const { editor } = await setUp(Object.fromEntries(files));
  await editor.idle();
  expect(editor.heard('window/showMessage')).toMatchObject([
    { message: expect.stringContaining('Only 300') },
  ]);
});

test('underlines a missing package in the cell of a notebook that imports it', async () => {
  const { editor, project } = await setUp();
  const [first, second] = [1, 2].map((id) => `vscode-notebook-cell:${project.root}/a.ipynb#${id}`);
  await editor.open(first, 'import os\n%time x = 1\n', 'python');
  await editor.open(second, 'import sys\nprint("a"); import cell_mirage', 'python');
  await editor.idle();
  expect(editor.findings(first) ?? []).toEqual([]);
  expect(editor.diagnostics(second)).toMatchObject([
    { code: 'missing-package', range: Range.create(1, 19, 1, 30) },
  ]);
});
