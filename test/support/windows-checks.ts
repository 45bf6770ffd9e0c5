// Runs in the Windows build of Node.js, and writes what it saw as JSON. Its arguments: a folder, and the probe.
import { execSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { availableProtection } from '../../server/platform/barrier';
import { writeAtomically } from '../../server/platform/files';
import { tryLock } from '../../server/platform/lock';
import { relativeInside } from '../../server/platform/paths';
import { packageScriptShell } from '../../server/platform/programs';
import { DependencyMirror } from '../../server/lab/sandbox/dependencies';
import { Relocation } from '../../server/lab/sandbox/relocation';
import { keepingProbes } from '../../server/shell/probe-variables';

async function main([folder, preload]: string[]) {
  const [project, box, scratch] = ['project', 'box', 'scratch'].map((name) => path.resolve(folder, name));
  const lowerCase = project.toLowerCase();
  writeAtomically(path.join(project, 'modules', '.bin', 'tool.cmd'), 'first');
  writeAtomically(path.join(project, 'modules', '.bin', 'tool.cmd'), `@"${lowerCase}\\tool.js"`);
  const rules = { borrowing: () => undefined, holdsPaths: () => true, mover: () => undefined };
  await new DependencyMirror(
    { dependencies: ['modules'], rules },
    new Relocation(project, box),
    undefined,
  ).mirror();

  const script = keepingProbes('set NODE_OPTIONS=--mine&& set NODE_OPTIONS', packageScriptShell({}));
  const kept = execSync(script, {
    env: { ...process.env, PROBATIVE_KEEP_NODE_OPTIONS: ' --ours' },
    encoding: 'utf8',
  });

  writeAtomically(path.join(project, 'fix.js'), '');
  writeAtomically(
    path.join(box, 'a.test.js'),
    `require('node:test')('leaks', () => require(${JSON.stringify(`${lowerCase}/fix.js`)}));`,
  );
  fs.mkdirSync(path.join(scratch, 'node-test'), { recursive: true });
  const NODE_OPTIONS = `--require ${JSON.stringify(path.resolve(preload).replaceAll('\\', '/'))}`;
  spawnSync(process.execPath, ['--test', 'a.test.js'], {
    cwd: box,
    env: { ...process.env, NODE_OPTIONS, PROBATIVE_SCRATCH: scratch, PROBATIVE_PROJECT: project },
  });
  const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), 'utf8');
  const events = fs
    .readdirSync(path.join(scratch, 'node-test'))
    .map((name) => read(scratch, 'node-test', name));
  const last = JSON.parse(events.join('').trim().split('\n').at(-1) ?? '');

  return {
    platform: process.platform,
    barrier: (await availableProtection()).barrier ?? 'none',
    shim: read(box, 'modules', '.bin', 'tool.cmd').replace(box, 'BOX'),
    kept: kept.trim(),
    locks: [0, 1].map(() => typeof tryLock(path.join(scratch, 'lock'))),
    test: [relativeInside(box, last.file), last.titles, last.outcome],
    leak: relativeInside(project, read(scratch, 'node-leaks').trim()),
  };
}

void main(process.argv.slice(2))
  .catch((error) => String(error.stack))
  .then((seen) => fs.writeFileSync(path.join(process.argv[2], 'seen.json'), JSON.stringify(seen)));
