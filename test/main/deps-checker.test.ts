import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../../server/protocol/findings';
import { depsProject } from '../support/deps-project';

const brief = (findings: Finding[]) =>
  findings.map(({ kind, file, line, column }) => `${kind} ${file}:${line}:${column}`);
const IMPORT = 'import a from "tide-unheard/sub";\n';

test('underlines just the package name, and offers a popular one', async () => {
  const { checker } = await depsProject({});
  expect(await checker().checkText('a.ts', '\r\nimport a from "expres/lib";')).toMatchObject([
    {
      kind: 'missing-package',
      ecosystem: 'npm',
      line: 2,
      column: 16,
      endLine: 2,
      endColumn: 22,
      suggestions: ['express'],
    },
  ]);
});

test('makes no request for the name at the cursor', async () => {
  const { checker, registry } = await depsProject({});
  expect(await checker().checkText('a.ts', IMPORT, { cursor: { line: 1, column: 28 } })).toEqual([]);
  expect(registry.requests).toEqual([]);
});

test('an unsaved manifest counts for other files until it is closed', async () => {
  const checker = (await depsProject({ 'package.json': '{}' })).checker();
  expect(await checker.checkText('a.ts', IMPORT)).toHaveLength(1);
  await checker.checkText('package.json', '{ "dependencies": { "tide-unheard": "file:../x" } }');
  expect(await checker.checkText('a.ts', IMPORT)).toEqual([]);
  checker.close('package.json');
  expect(await checker.checkText('a.ts', IMPORT)).toHaveLength(1);
});

test('an install, a new file and a change of probative.json count after invalidate', async () => {
  const project = await depsProject({ 'a.ts': IMPORT });
  const checker = project.checker();
  const after = async (files: Record<string, string>) => {
    project.write(files);
    checker.invalidate(Object.keys(files));
    return brief(await checker.checkFiles());
  };
  expect(await after({})).toEqual(['missing-package a.ts:1:16']);
  expect(await after({ 'node_modules/tide-unheard/index.js': '' })).toEqual(['missing-module a.ts:1:16']);
  expect(await after({ 'b.ts': IMPORT })).toHaveLength(2);
  expect(await after({ 'probative.json': '{ "allow": ["tide-unheard"] }' })).toEqual([]);
});

test('a hover says how a name was resolved, or which registry was asked and when', async () => {
  const { checker, registry } = await depsProject({}, ['npm tide-real']);
  const text = 'import "node:fs";\nimport "tide-real";\n';
  expect((await checker().explain('a.ts', text, 1, 10))?.notes).toEqual(['Built into Node.js.']);
  const { notes } = (await checker().explain('a.ts', text, 2, 10))!;
  expect(notes[0]).toMatch(/^Asked \S+ at \d{4}-\d\d-\d\d \d\d:\d\d UTC: found, latest version 2\.0\.0\.$/);
  expect(notes[0]).toContain(`${registry.url}/npm/`);
  expect(await checker().explain('a.ts', text, 1, 2)).toBeUndefined();
});

test('checks a terminal line with the settings of the folder that it runs in', async () => {
  const { checker, root } = await depsProject({ 'app/.npmrc': 'registry={{registry}}/private/npm' }, [
    'private-npm tide-fresh=new',
  ]);
  expect(brief(await checker().checkCommand('npm i tide-fresh', root))).toEqual(['missing-package -:1:7']);
  expect(brief(await checker().checkCommand('cd app && npm i tide-fresh', root))).toEqual([
    'new-package -:1:17',
  ]);
});

test("sends npm's token to its own registry alone", async () => {
  const npmrc = '@corp:registry={{registry}}/private/npm/\n{{host}}/private/npm/:_authToken=${TOKEN}';
  const { checker, env, registry } = await depsProject({
    '.npmrc': npmrc,
    'a.js': 'import "@corp/a"; import "tide-b"',
  });
  await checker({ env: { ...env, TOKEN: 's3cret' } }).checkFiles();
  expect(
    Object.fromEntries(registry.requests.map(({ path, headers }) => [path, headers.authorization])),
  ).toEqual({
    'private/npm/@corp/a': 'Bearer s3cret',
    'npm/tide-b': undefined,
  });
});

test("a subfolder is checked with its repository's packages and probative.json", async () => {
  const project = await depsProject({
    'probative.json': '{ "ignore": ["app/old.js"] }',
    'kit/package.json': '{ "name": "tide-kit" }',
    'kit/a.js': IMPORT,
    'app/a.js': `import "tide-kit";\n${IMPORT}`,
    'app/old.js': IMPORT,
  });
  project.commit();
  const checker = project.checker({ root: path.join(project.root, 'app') });
  expect(brief(await checker.checkFiles())).toEqual(['missing-package a.js:2:16']);
  expect(checker.configFile).toBe(path.join(project.root, 'probative.json'));
});

test('a file named outright is checked even if ignored, unless only listed ones are wanted', async () => {
  const checker = (await depsProject({ '.gitignore': 'out', 'out/a.js': IMPORT })).checker();
  expect(await checker.checkFiles(['out/a.js', 'gone.js'])).toHaveLength(1);
  expect(await checker.checkFiles(['out/a.js'], { listedOnly: true })).toEqual([]);
});

test('reads UTF-16, byte order marks and CRLF, and passes over a link to nowhere', async () => {
  const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const project = await depsProject({
    'package.json': utf16('{\r\n"dependencies": { "tide-unheard": "1" } }'),
    'a.js': `\uFEFF${IMPORT}`,
    'a.sh': 'npm i \\\r\n  tide-unheard\r\n',
    Dockerfile: 'RUN npm i \\\r\n  tide-unheard\r\n',
    'a.md': '```js\r\n\r\nimport "tide-unheard"\r\n```\r\n',
  });
  fs.symlinkSync('loop.js', path.join(project.root, 'loop.js'));
  expect(brief(await project.checker().checkFiles())).toEqual(
    ['Dockerfile:2:3', 'a.js:1:16', 'a.md:3:9', 'a.sh:2:3', 'package.json:2:20'].map(
      (place) => `missing-package ${place}`,
    ),
  );
});

test('says so when a text is too large or too deeply nested', async () => {
  const checker = (
    await depsProject({ 'big.js': ' '.repeat(5 * 2 ** 20), 'package.json': '['.repeat(200_000) })
  ).checker();
  expect((await checker.checkFiles()).map(({ message }) => message)).toEqual([
    'This text is over 4 MB, so it was not checked.',
    "package.json can't be read (it is nested too deeply), so its dependencies are not checked.",
  ]);
});

test('reports progress, and stops when asked', async () => {
  const checker = (await depsProject({ 'a.js': '', 'b.js': '', 'c.png': '' })).checker();
  const steps: string[] = [];
  await checker.checkFiles(['.'], { onProgress: (done, total) => steps.push(`${done}/${total}`) });
  expect(steps).toEqual(['1/2', '2/2']);
  await expect(checker.checkFiles(['.'], { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
});

test('"newly added" is measured from the given commit', async () => {
  const project = await depsProject({ 'package.json': '{}' }, ['npm tide-fresh=new']);
  project.commit();
  project.write({
    'package.json': '{ "dependencies": { "tide-fresh": "*" } }',
    'node_modules/tide-fresh/index.js': '',
  });
  project.commit();
  expect(await project.checker().checkFiles()).toEqual([]);
  expect(brief(await project.checker({ since: 'HEAD~1' }).checkFiles())).toEqual([
    'new-package package.json:1:22',
  ]);
});

test.each([
  ['a.js', 'import {'],
  ['a.vue', '<script '],
])('%s with many an unfinished "%s" takes no quadratic time', async (file, opening) => {
  const checker = (await depsProject({})).checker();
  const before = process.cpuUsage();
  const findings = await checker.checkText(file, `${opening.repeat(40_000)}>\n${IMPORT}`);
  expect(findings).toMatchObject([{ name: 'tide-unheard', line: 2 }]);
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(5);
});

test.each([
  ['pnpm-workspace.yaml', '# note\ncatalog:\n  tide-unheard: 1\n', 'missing-package pnpm-workspace.yaml:3:3'],
  [
    'go.mod',
    'module a.invalid/a\n// note\nrequire github.com/tide/unheard v1.0.0\n',
    'missing-package go.mod:3:9',
  ],
  [
    'go.work',
    'go 1.22\n// note\nreplace a.invalid/a => github.com/tide/unheard v1.0.0\n',
    'missing-package go.work:3:24',
  ],
  ['Makefile', '# note\nCC = gcc\nCFLAGS = -fconstant-time\n', 'unknown-flag Makefile:3:10'],
  ['a.py', '# /// script\n# dependencies = ["tide-unheard"]\n# ///\n', 'missing-package a.py:2:20'],
])('reads %s with lone carriage returns, saved or not', async (file, text, finding) => {
  const typed = text.replaceAll('\n', '\r');
  const { checker } = await depsProject({ [file]: typed });
  expect(brief(await checker().checkFiles())).toEqual([finding]);
  expect(brief(await checker().checkText(file, typed))).toEqual([finding]);
});
