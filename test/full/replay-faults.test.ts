import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { ProjectCache } from '../../server/lab/sandbox/project-cache';
import { Ledger } from '../../server/ledger/ledger';
import { replayCheck } from '../../server/questions';
import { HALF_CHECK, HALF_TEST, HALF_VERDICTS, halfProject, verdictsOf } from '../support/half-project';
import { PROJECT_ROOT, scratchFolder } from '../support/scratch';
import { seeded } from '../support/seeded';
import { needs } from '../support/toolchain';
import { fingerprint, processesUnder } from '../support/untouched';

/** Bundles a program that uses the server's source, so that it can be run as a process of its own. */
async function programOf(contents: string) {
  const folder = scratchFolder();
  fs.writeFileSync(path.join(folder, 'package.json'), '{}');
  fs.symlinkSync(path.join(PROJECT_ROOT, 'dist'), path.join(folder, 'dist'), 'junction');
  const outfile = path.join(folder, 'program.cjs');
  const options = {
    bundle: true,
    minify: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    define: { 'import.meta.dirname': '__dirname' },
  } as const;
  await build({
    ...options,
    mainFields: [...options.mainFields],
    stdin: { contents, resolveDir: PROJECT_ROOT },
    outfile,
    logLevel: 'error',
  });
  return outfile;
}

// A shell script keeps each replay short, so that the kills land all over our own work.
const SCRIPT_CHECK = 'sh verify.sh';

test('killed at 200 seeded points, a replay leaves the project whole, the ledger readable and the next replay right', async () => {
  const project = await halfProject({ '.gitignore': 'node_modules\n.env\n' });
  const { root, env, repository, scratch } = project;
  const installed = Array.from({ length: 40 }, (_, at) => [`node_modules/filler/${at}.js`, `${at}`]);
  project.write({
    ...Object.fromEntries(installed),
    '.env': 'A=1\n',
    'verify.sh': 'test -s node_modules/filler/39.js && rm .env && grep -q floor src/half.js\n',
  });
  const program = await programOf(`
    import { CheckService } from './server/checks/service';
    const service = new CheckService(JSON.parse(process.argv[2]));
    console.log('starting');
    service.ended({ line: ${JSON.stringify(SCRIPT_CHECK)}, cwd: process.cwd(), source: 'terminal', exitCode: 0, duration: 10 });`);
  const start = async () => {
    const child = spawn(process.execPath, [program, JSON.stringify(repository)], {
      cwd: root,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(child, 'exit');
    await once(child.stdout, 'data');
    return { child, exited, since: performance.now() };
  };
  const before = fingerprint(root);
  const whole = await start();
  await whole.exited;
  const lifetime = performance.now() - whole.since;

  const random = seeded(200);
  let killed = 0;
  for (let point = 0; point < 200; point += 1) {
    if (point % 5 === 0) fs.rmSync(path.join(scratch, 'cache'), { recursive: true, force: true });
    const { child, exited } = await start();
    await sleep(random.next() * lifetime);
    child.kill('SIGKILL');
    killed += Number((await exited)[1] === 'SIGKILL');
    // A barrier that was being set up goes on making its folders in the cache until it notices the kill.
    await expect.poll(() => processesUnder(scratch), { timeout: 30_000, interval: 10 }).toEqual([]);
    expect(fingerprint(root)).toEqual(before);
    expect(
      new Ledger(repository)
        .checks()
        .every(
          ({ command, verdict }) => command === SCRIPT_CHECK && [undefined, 'evidence'].includes(verdict),
        ),
    ).toBe(true);
    if (point % 5 === 0)
      expect((await replayCheck({ ...project.request, command: SCRIPT_CHECK })).verdict).toBe('evidence');
  }
  expect(killed).toBeGreaterThan(20);
}, 900_000);

test('tests that are running die with a killed replay', async () => {
  const { root, env, write, scratch } = await halfProject();
  write({ 'test/half.test.js': `require('fs').writeFileSync('started', ''); for (;;);` });
  const started = path.join(ProjectCache.of(root, env).folder, 'tree', 'project', 'started');
  const child = spawn(
    process.execPath,
    [path.join(PROJECT_ROOT, 'dist/probative.cjs'), 'replay', '--', HALF_CHECK],
    { cwd: root, env, stdio: 'ignore' },
  );
  await expect.poll(() => fs.existsSync(started), { timeout: 60_000 }).toBe(true);
  child.kill('SIGKILL');
  await expect.poll(() => processesUnder(scratch), { timeout: 10_000 }).toEqual([]);
});

test('eight writers at once lose no record, and a torn one spoils no other', async () => {
  const stateDir = scratchFolder();
  const ledger = new Ledger({ stateDir });
  ledger.setNote('before', 1);
  fs.appendFileSync(
    path.join(ledger.folder, fs.readdirSync(ledger.folder)[0]),
    '\n{"v":1,"type":"note","key":"torn","val',
  );
  const program = await programOf(`
    import { Ledger } from './server/ledger/ledger';
    const ledger = new Ledger({ stateDir: process.argv[2] });
    for (let at = 0; at < 300; at += 1) ledger.setNote(process.argv[3] + ':' + at, 'x'.repeat(at * 40));`);
  const writers = [...'abcdefgh'];
  await Promise.all(
    writers.map((name) =>
      once(spawn(process.execPath, [program, stateDir, name], { stdio: 'inherit' }), 'exit'),
    ),
  );
  const lost = writers.flatMap((name) =>
    Array.from({ length: 300 }, (_, at) => at).filter(
      (at) => ledger.note<string>(`${name}:${at}`)?.length !== at * 40,
    ),
  );
  expect([lost, ledger.note('before'), ledger.note('torn')]).toEqual([[], 1, undefined]);
});

test('a cache that is deleted during a run gives no verdict, and the next replay is right', async () => {
  const { request, write, scratch } = await halfProject();
  write({
    'test/half.test.js': `${HALF_TEST}if (half(5) !== 2) require('fs').rmSync(${JSON.stringify(path.join(scratch, 'cache'))}, { recursive: true });\n`,
  });
  // The test stands in for a user, who is behind no barrier.
  expect(await replayCheck({ ...request, env: { ...request.env, PROBATIVE_BARRIER: 'off' } })).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('removed from the cache'),
  });
  write({ 'test/half.test.js': HALF_TEST });
  expect(verdictsOf(await replayCheck(request))).toEqual(HALF_VERDICTS);
});

test.runIf(process.platform === 'linux')('a full disk is named as the cause', async (context) => {
  needs(context, 'unshare --map-root-user --mount mount -t tmpfs none /mnt');
  const { sh, write } = await halfProject({ '.gitignore': 'node_modules\n' });
  write({ 'node_modules/big/index.js': 'x'.repeat(2 ** 21) });
  const replay = `${process.execPath} ${PROJECT_ROOT}/dist/probative.cjs replay --json -- ${HALF_CHECK}`;
  const output = sh(
    `unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=1m none "$XDG_CACHE_HOME" && ${replay}' || true`,
  );
  expect(JSON.parse(output)).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('is full'),
  });
});

test('a check that prints a gigabyte is judged in bounded memory', async () => {
  const { request, write } = await halfProject();
  write({ 'verify.sh': 'grep -q floor src/half.js && yes | head -c 1073741824\n' });
  const report = await replayCheck({ ...request, command: SCRIPT_CHECK });
  expect([report.verdict, JSON.stringify(report).length < 200_000]).toEqual(['evidence', true]);
});

test('escape codes and shell syntax in names, paths and output stay text', async () => {
  const { cli, write, root } = await halfProject();
  onTestFinished(() => expect(fs.existsSync(path.join(root, 'pwned'))).toBe(false));
  const name = '\x1b[2J\x1b]0;title\x07$(touch pwned) (a|b <b>';
  write({ 'test/$(touch pwned) a.test.js': HALF_TEST.replace("'rounds down'", JSON.stringify(name)) });
  const { stdout, status } = await cli(['replay', '--', 'node', '--test', 'test/$(touch pwned) a.test.js']);
  expect([status, stdout.includes('\x1b')]).toEqual([0, false]);
  expect(stdout).toContain('$(touch pwned) (a|b <b>');
});
