import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { cacheDirectory } from '../../server/platform/paths';
import { depsProject } from '../support/deps-project';

const MINUTE = 60_000;
const FILES = {
  'package.json': '{ "dependencies": { "tide": "^1.0.0" } }',
  'tsconfig.json': '{ "compilerOptions": { "paths": { "berths": ["./berths.ts"] } } }',
  'node_modules/tide/package.json': '{ "name": "tide", "version": "1.0.0", "main": "index.js" }',
  'node_modules/tide/index.js': 'export const high = 1;',
  'src/helper.py': '',
  'src/main.py': 'import helper',
  'src/main.js': 'import { high } from "tide";\nimport "berths";\nimport "buoy";',
  'src/other.js': '',
};

afterEach(() => void vi.useRealTimers());

/** A scanned project. Its cached note is marked, so that a finding from the cache can be told from a fresh one. */
async function scanned({ age = MINUTE } = {}) {
  const project = await depsProject(FILES, ['npm buoy']);
  const scan = async () =>
    (await project.checker().checkFiles(['.'], { usesCache: true })).map(
      ({ kind, name }) => `${kind} ${name}`,
    );
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + age });
  expect(await scan()).toEqual(['undeclared buoy']);
  const folder = path.join(cacheDirectory(project.env), 'scans');
  const stored = path.join(folder, fs.readdirSync(folder)[0]);
  fs.writeFileSync(stored, fs.readFileSync(stored, 'utf8').replace('"name":"buoy"', '"name":"cached"'));
  return { ...project, scan, stored };
}

test('reads again only the source that changed', async () => {
  const { write, scan } = await scanned();
  write({ 'src/other.js': 'import "node:tides";' });
  expect(await scan()).toEqual(['undeclared cached', 'missing-module node:tides']);
});

test.each([
  ['an installed file', { 'node_modules/tide/index.js': 'export const neap = 1;' }, 'missing-symbol high'],
  ['an alias', { 'tsconfig.json': '{}' }, 'missing-package berths'],
  ['a nearer install', { 'src/node_modules/tide/index.js': 'export const neap = 1;' }, 'undeclared buoy'],
  ["the user's registry", { '~/.npmrc': 'registry={{registry}}/down/' }, 'unverified buoy'],
  ['probative.json', { 'probative.json': '{ "allow": ["other"] }' }, 'undeclared buoy'],
])('sees a change to %s', async (_, files, finding) => {
  const { write, scan } = await scanned();
  write(files);
  expect(await scan()).toContain(finding);
});

test('sees that a file is gone', async () => {
  const { root, scan } = await scanned();
  fs.rmSync(path.join(root, 'src/helper.py'));
  expect(await scan()).toContain('missing-package helper');
});

test('sees a changed variable', async () => {
  const { env, registry, scan } = await scanned();
  env.npm_config_registry = `${registry.url}/down/`;
  expect(await scan()).toContain('unverified buoy');
});

test("lasts no longer than the registry's answers", async () => {
  const { scan } = await scanned();
  vi.setSystemTime(Date.now() + 25 * 60 * MINUTE);
  expect(await scan()).toEqual(['undeclared buoy']);
});

test('trusts no file that was written just before the scan', async () => {
  const { scan } = await scanned({ age: -MINUTE });
  expect(await scan()).toEqual(['undeclared buoy']);
});

test('passes over a damaged cache', async () => {
  const { stored, scan } = await scanned();
  fs.truncateSync(stored, 100);
  expect(await scan()).toEqual(['undeclared buoy']);
});
