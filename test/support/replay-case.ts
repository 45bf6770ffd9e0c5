// Runs the cases that hold a `run:` line. Files under base/ are committed, those under work/ are written over them,
// and those under gold/ are committed on a branch `gold`.
//
//   run: LINE            the check; $PWD is the project, and $OUTSIDE a file that no replay may create
//   needs: WORD          an npm runner (`jest`, `mocha@6`), or a toolchain of TOOLCHAINS
//   setup:, after: LINE  run before and after work/ is written
//   base:, gold: REF     flags; `base: default` passes none
//   via: check           use `probative check`
//   barrier: WORD...     run the case behind the machine's barrier (`on`), behind `landlock`, or with none (`off`)
//   flag: WORD           one more argument, such as --refactor
//   first: no            don't run the check in the project before the replay
//   verdict: VERDICT     the check's verdict
//   test: VERDICT NAME   some test with NAME in its name has this verdict; NAME may end in ` @FILE:LINE`
//                        A test that no line lists must be a guard, or be skipped
//   test: none           no test has a verdict. A case of `replay` must have a `test:` line
//   says: TEXT           stands in a reason, the summary, a note or a finding's message
//   fails: TEXT          stands in the failure message that a runner gave for a test
//   offers: TEXT         stands in the code of an offered test
//   status: N            the exit status, where the verdict does not imply it
//   finding:, never: KIND PLACE   must, or must not, be reported at FILE, FILE:LINE or *
//                        A warning or an error that no `finding:` line lists fails the case
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { test, type TestContext } from 'vitest';
import { casesOfTier, type Archive } from './archive';
import { shortcomings } from './case-expectations';
import { copyInstalled, runnerPackage } from './installed-runners';
import { cacheHome, runCli, TOOL_CACHE, userEnvironment, writeFiles } from './scratch';
import { needs } from './toolchain';
import { fingerprint, processesUnder } from './untouched';

const TOOLCHAINS: Record<string, string> = {
  barrier: 'unshare -rm true',
  'node-oldest': '"$NODE_OLDEST/node" --version',
  'node-newest': '"$NODE_NEWEST/node" --version',
  'pytest-oldest': '"$PYTEST_OLDEST/pytest" --version',
  go: 'go version',
  pytest: 'python3 -m pytest --version',
  java: 'javac -version',
};

async function buildProject(archive: Archive, scratch: string) {
  const root = path.join(scratch, 'project');
  const tmp = path.join(scratch, 'tmp');
  [root, tmp].forEach((folder) => fs.mkdirSync(folder));
  const env = userEnvironment({
    TMPDIR: tmp,
    XDG_CACHE_HOME: cacheHome(path.join(scratch, 'cache')),
    GOCACHE: path.join(TOOL_CACHE, 'go'),
    npm_config_offline: 'true',
    // These runs are too short to repay the optimising compiler.
    JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
  });
  const sh = (line: string) =>
    promisify(execFile)('bash', ['-c', `exec </dev/null; ${line}`], { cwd: root, env, maxBuffer: 2 ** 26 });

  writeFiles(root, archive.filesUnder('base/'));
  await sh('git init -q -b main && git add -A && git commit -q -m base');
  if (Object.keys(archive.filesUnder('gold/')).length > 0) {
    writeFiles(root, archive.filesUnder('gold/'));
    await sh('git checkout -q -b gold && git add -A && git commit -q -m gold && git checkout -q main');
  }
  for (const spec of archive.values('needs').flatMap((word) => runnerPackage(word) ?? []))
    copyInstalled(spec, root);
  for (const line of archive.values('setup')) await sh(line);
  writeFiles(root, archive.filesUnder('work/'));
  for (const line of archive.values('after')) await sh(line);
  return { root, env, sh };
}

async function runCase(archive: Archive, context: TestContext, barrier: string) {
  const { expect } = context;
  if (!archive.value('via') && !archive.value('test'))
    throw new Error(`${archive.name} states no test's verdict`);
  if (barrier === 'landlock') needs(context, `perl -e 'exit(syscall(444, 0, 0, 1) < 2)'`);
  for (const word of archive.values('needs').filter((each) => !runnerPackage(each)))
    needs(context, TOOLCHAINS[word] ?? `${word} --version`);
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-case-')));
  context.onTestFinished(() => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  const { root, env, sh } = await buildProject(archive, scratch);
  const outside = path.join(scratch, 'outside');
  const command = (archive.value('run') ?? '').replaceAll('$PWD', root).replaceAll('$OUTSIDE', outside);
  // The user's own run comes first, and leaves its caches behind.
  if (archive.value('first') !== 'no') await sh(`(${command}\n) >/dev/null 2>&1; true`);
  fs.rmSync(outside, { force: true });

  const before = fingerprint(root);
  const base = archive.value('base') ?? 'HEAD';
  const flags = [
    ...(base === 'default' ? [] : ['--base', base]),
    ...archive.values('flag'),
    ...archive.values('gold').flatMap((ref) => ['--gold', ref]),
  ];
  const { json, status, stderr } = await runCli(
    [archive.value('via') ?? 'replay', ...flags, '--json', '--', command],
    { cwd: root, env: { ...env, PROBATIVE_BARRIER: barrier } },
  );

  expect(json?.verdict, stderr).toBeDefined();
  expect(shortcomings(archive, json, status), JSON.stringify(json, null, 1).slice(0, 6000)).toEqual([]);
  expect(fingerprint(root)).toEqual(before);
  expect(fs.existsSync(outside), 'a step outside the check was repeated').toBe(false);
  await expect.poll(() => processesUnder(scratch), { timeout: 10_000 }).toEqual([]);
}

export function testCasesIn(folder: string) {
  for (const archive of casesOfTier(folder))
    for (const barrier of archive.value('barrier')?.split(' ') ?? ['on'])
      test.concurrent(`${archive.name}${barrier === 'on' ? '' : `, barrier ${barrier}`}`, (context) =>
        runCase(archive, context, barrier),
      );
}
