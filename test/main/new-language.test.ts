import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, scratchFolder, scratchRepository, writeFiles } from '../support/scratch';

/** Each line of a proof is a title and a text that price.toy must hold. */
const TOYTEST = `#!/usr/bin/env node
const fs = require('node:fs');
const tests = fs.readFileSync('price.proof.toy', 'utf8').trim().split('\\n').map((line) => {
  const [title, text] = line.split(': ');
  const outcome = fs.readFileSync('price.toy', 'utf8').includes(text) ? 'passed' : 'failed';
  return { file: 'price.proof.toy', titles: [title], outcome };
});
fs.writeFileSync(process.env.TOY_REPORT, JSON.stringify(tests));
process.exit(Number(tests.some(({ outcome }) => outcome === 'failed')));
`;

function buildWithToy() {
  const copy = scratchFolder();
  const read = (file: string) => fs.readFileSync(path.join(PROJECT_ROOT, file), 'utf8');
  for (const part of ['server', 'extension', 'media', 'scripts', 'package.json', 'tsconfig.json'])
    fs.cpSync(path.join(PROJECT_ROOT, part), path.join(copy, part), { recursive: true });
  fs.symlinkSync(path.join(PROJECT_ROOT, 'node_modules'), path.join(copy, 'node_modules'), 'junction');
  writeFiles(copy, {
    'server/languages/toy/index.ts': read('test/support/toy-language.ts').replaceAll(
      '../../server/',
      '../../',
    ),
    'server/languages/index.ts': `import { toy } from './toy';\n${read('server/languages/index.ts').replace('= [', '= [toy, ')}`,
  });
  execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: copy });
  return path.join(copy, 'dist/probative.cjs');
}

test('one folder and its entry in the list give a language findings and verdicts', () => {
  const cli = buildWithToy();
  const project = scratchRepository({ 'price.toy': 'price 1\n', 'price.proof.toy': 'has a price: price\n' });
  writeFiles(project.scratch, { 'bin/toytest': TOYTEST });
  project.write({
    'price.toy': 'price 2\nuse discounts\n',
    'price.proof.toy': 'has a price: price\ncosts two: price 2\n',
  });
  const env = {
    ...project.env,
    PATH: [path.join(project.scratch, 'bin'), project.env.PATH].join(path.delimiter),
  };
  const json = (...args: string[]) =>
    JSON.parse(
      spawnSync(process.execPath, [cli, ...args], { cwd: project.root, env, encoding: 'utf8' }).stdout,
    );

  expect(json('deps', '--json', '--offline').findings).toMatchObject([
    { kind: 'missing-module', name: 'discounts', ecosystem: 'toy', file: 'price.toy', line: 2, column: 5 },
  ]);
  const { tests } = json('replay', '--json', '--', 'toytest');
  expect(
    Object.fromEntries(tests.map(({ name, verdict }: Record<string, string>) => [name, verdict])),
  ).toEqual({
    'has a price': 'guard',
    'costs two': 'evidence',
  });
});
