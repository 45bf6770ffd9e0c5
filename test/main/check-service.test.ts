import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replayForHook } from '../../server/agents/hooks/replay-job';
import { apartFromUserRuns, RunningChecks } from '../../server/checks/running';
import { CheckService, type ServiceOptions } from '../../server/checks/service';
import { setAutomatic } from '../../server/checks/settings';
import { commandForTestAt, projectTestCommand } from '../../server/checks/suggestions';
import { availableProtection } from '../../server/platform/barrier';
import { grantAccess } from '../../server/project/access';
import { openRepository } from '../../server/project/repository';
import { HALF_CHECK, HALF_TEST, HALF_VERDICTS, halfProject, verdictsOf } from '../support/half-project';
import { scratchRepository } from '../support/scratch';

async function watched(options: ServiceOptions = {}) {
  const project = await halfProject({ 'package.json': JSON.stringify({ scripts: { test: HALF_CHECK } }) });
  const service = new CheckService(project.repository, { examine: { search: 'off' }, ...options });
  onTestFinished(() => service.dispose());
  const run = (line = HALF_CHECK, more = {}) => ({
    line,
    cwd: project.root,
    env: project.env,
    source: 'terminal',
    exitCode: 0,
    duration: 300,
    ...more,
  });
  const stateOf = (id: string | undefined) => service.ledger.check(id!)?.state;
  return { ...project, service, run, stateOf };
}

test('a check is replayed on the tree it ran on, and turns stale when the code moves on', async () => {
  const { service, run, write, sh } = await watched();
  expect((await service.overview()).account.state).toBe('unchecked');
  const id = await service.ended(run());
  write({ 'src/half.js': 'throw new Error("half-typed");' });
  await service.idle();
  expect(verdictsOf(service.report(id!))).toEqual(HALF_VERDICTS);
  expect(await service.overview()).toMatchObject({
    checks: [{ stale: true }],
    account: { state: 'unchecked' },
  });

  write({
    'src/half.js': 'exports.half = (n) => Math.floor(n / 2);\n',
    'README.md': 'Prose changes nothing.',
  });
  sh('git add -A && git commit -qm fix');
  expect(await service.overview()).toMatchObject({
    checks: [{ stale: false }],
    account: { state: 'backed' },
  });
});

test('a line whose program is not found is listed, and is no failing test', async () => {
  const { service, run } = await watched();
  await service.ended(run(HALF_CHECK, { exitCode: 127 }));
  expect(await service.overview()).toMatchObject({
    checks: [{ state: 'listed', passed: undefined, reason: expect.stringContaining('not found') }],
    account: { state: 'unchecked' },
  });
});

test.for([
  ['the run fails', 'listed', (service, id) => service.endedInBackground(id, 1)],
  ['the user cancels', 'cancelled', (service) => service.cancel()],
])('a worker that is still starting when %s replays nothing', async ([, state, meanwhile]) => {
  const { service, run, repository, stateOf } = await watched();
  const { id } = await service.record(run(HALF_CHECK, { exitCode: undefined, isRunning: true }));
  service.ledger.setProgress(id, { state: 'queued', pid: process.pid });
  await meanwhile(service, id);
  const mailbox = path.join(repository.stateDir, 'mail');
  await replayForHook({
    repository,
    id,
    line: HALF_CHECK,
    mailbox,
    topics: { verdict: 'a', examination: 'b' },
  });
  expect(stateOf(id)).toBe(state);
  expect(service.ledger.report(id)).toBeUndefined();
});

test('what is only listed: failures, long scripts, an unchanged tree, and all when switched off', async () => {
  const { service, run, sh, repository, stateOf } = await watched();
  expect(await service.ended(run('git status'))).toBeUndefined();
  const ids = [
    await service.ended(run(HALF_CHECK, { exitCode: 1, duration: 5000 })),
    await service.ended(run('node src/half.js', { duration: 60_000 })),
  ];
  setAutomatic(repository, false);
  ids.push(await service.ended(run()));
  setAutomatic(repository, true);
  // Without its reflog entry, the commit looks like one that was pulled.
  sh('git add -A && git commit -qm fix && git reflog expire --expire=all --all');
  service.options.openedAt = sh('git rev-parse HEAD').trim();
  ids.push(await service.ended(run()));
  expect(ids.map(stateOf)).toEqual(['listed', 'listed', 'listed', 'listed']);

  await service.replay({ id: ids[3]! });
  await service.idle();
  expect(service.report(ids[3]!)?.verdict).toBe('evidence');
});

test('an isolated replay neither waits for a running check nor gives way to one', async (context) => {
  if (!(await availableProtection()).hasOwnNetwork) context.skip('needs a barrier with its own network');
  const { service, run, stateOf } = await watched();
  // This mark outlasts the test, so a replay that waited for it would never end.
  new RunningChecks(service.repository).start('npm test', 3600_000);
  const id = await service.ended(run());
  await expect.poll(() => stateOf(id), { timeout: 60_000 }).not.toBe('queued');
  new RunningChecks(service.repository).start('npm run other', 3600_000);
  await service.idle();
  expect(service.report(id!)?.verdict).toBe('evidence');
});

test('with a grant, replays wait for a running check, and a newer check replaces a queued one', async () => {
  const { service, run, write, repository, stateOf } = await watched();
  await grantAccess(repository, ['127.0.0.1:1']);
  await service.started(run('npm test'));
  const first = await service.ended(run());
  write({ 'test/half.test.js': HALF_TEST.replace('half(5)', 'half(4)') });
  const second = await service.ended(run());
  expect([stateOf(first), stateOf(second)]).toEqual(['cancelled', 'queued']);
  await service.record(run('npm test', { exitCode: undefined }));
  await service.idle();
  expect((await service.overview()).account.state).toBe('hollow');
});

test('with a grant, a replay gives way to a check in another work tree, and can be cancelled from another process', async () => {
  const { service, run, write, sh, scratch, repository, stateOf } = await watched();
  await grantAccess(repository, ['127.0.0.1:1']);
  sh('git worktree add -q ../linked');
  const linked = await openRepository(path.join(scratch, 'linked'));
  write({ 'test/half.test.js': `${HALF_TEST}setInterval(() => {}, 1000);\n` });
  const id = await service.ended(run(HALF_CHECK, { duration: 60_000 }));
  await expect.poll(() => stateOf(id), { timeout: 60_000 }).toBe('replaying');
  await new CheckService(linked).started(run('npm test', { cwd: linked.root }));
  await expect.poll(() => stateOf(id), { timeout: 60_000 }).toBe('queued');
  new CheckService(repository).cancel();
  await service.idle();
  expect(stateOf(id)).toBe('cancelled');
});

test('a command-line replay that uses a service stops for a run of the user, and starts again after it', async () => {
  const { repository } = await halfProject();
  const running = new RunningChecks(repository);
  const events: string[] = [];
  const onProgress = () => {
    events.push('waits');
    running.end('npm test');
  };
  await apartFromUserRuns({ repository, access: ['db.test'], onProgress }, async (signal) => {
    events.push('starts');
    if (events.length > 1) return;
    running.start('npm test');
    await once(signal!, 'abort');
    signal!.throwIfAborted();
  });
  expect(events).toEqual(['starts', 'waits', 'starts']);
});

test.for([
  [130, undefined],
  [undefined, 143],
  [1, 130],
])('a run that ends with %s in a terminal and %s in a hook is interrupted', async ([inTerminal, inHook]) => {
  const { service, run } = await watched();
  await service.record(run(HALF_CHECK, { exitCode: inTerminal, duration: 5000 }));
  await service.ended(run(HALF_CHECK, { source: 'copilot', session: 'one', exitCode: inHook }));
  await service.idle();
  const { checks, account } = await service.overview();
  expect(checks).toMatchObject([{ state: 'listed', reason: expect.stringContaining('interrupted') }]);
  expect(account.state).toBe('unchecked');
});

test('a stored line is not replayed without the secret that it set', async () => {
  const { service, run, repository } = await watched();
  const { id } = (await service.record(run(`STORE=db://me:hunter22@test ${HALF_CHECK}`)))!;
  const later = new CheckService(repository);
  expect(() => later.setups.lineOf(later.ledger.check(id)!)).toThrow(/held a secret/);
});

test('a run seen by a terminal and by a hook is recorded once, under the agent', async () => {
  const { service, run } = await watched();
  await service.ended(run());
  await service.ended(
    run(`cd . && ${HALF_CHECK} 2>&1`, { source: 'claude', session: 'one', exitCode: undefined }),
  );
  await service.idle();
  expect((await service.overview()).checks).toMatchObject([
    { source: 'claude', passed: true, verdict: 'evidence' },
  ]);
});

test('a check left queued by a dead process is taken up', async () => {
  const { service, run } = await watched();
  const { id } = (await service.record(run()))!;
  service.ledger.setProgress(id, { state: 'replaying', pid: 2 ** 22 + 1 });
  expect((await service.overview()).checks[0].state).toBe('cancelled');
  process.env.XDG_CACHE_HOME = run().env.XDG_CACHE_HOME;
  service.watch(() => undefined);
  await service.idle();
  expect(service.report(id)?.verdict).toBe('evidence');
});

test('a check is not replaying because its process id has gone to another process', async () => {
  const { service, run } = await watched();
  const { id } = (await service.record(run()))!;
  const progress = { state: 'replaying', pid: process.pid } as const;
  for (const claim of [{ at: Date.now(), processStart: 'another boot 1' }, { at: 0 }]) {
    service.ledger.append({ type: 'progress', id, progress: { ...progress, claim } });
    expect((await service.overview()).checks[0].state).toBe('cancelled');
  }
  service.ledger.setProgress(id, progress);
  expect((await service.overview()).checks[0].state).toBe('replaying');
});

test('a provisional verdict that an earlier release left behind counts as none', async () => {
  const { service, run } = await watched();
  const id = (await service.ended(run()))!;
  await service.idle();
  service.ledger.append({
    type: 'progress',
    id,
    progress: { state: 'replaying', verdict: 'evidence', provisional: true, pid: 2 ** 22 + 1 },
  });
  const { checks, account } = await service.overview();
  expect([checks[0].state, checks[0].verdict, account.state]).toEqual(['cancelled', undefined, 'unchecked']);
});

test('a replay with a wrong known fix takes nothing from a backed change', async () => {
  const { service, run } = await watched();
  const id = await service.replay({ id: (await service.ended(run()))! });
  await service.idle();
  const withFix = await service.replay({ id }, { gold: 'HEAD' });
  await service.idle();
  expect(service.report(withFix)?.verdict).toBe('candidate-specific');
  expect(await service.overview()).toMatchObject({ outcome: 'passed', account: { state: 'backed' } });
});

test.for<[string, string, number]>([
  ['Ctrl+C in pytest', 'python3 -m pytest', 2],
  ['a pytest that is not installed', 'python3 -S -m pytest', 1],
  ['a pytest that is not installed, behind a pipe', 'python3 -S -m pytest 2>&1 | tail -5', 0],
])('%s is no failing test', async ([, line, exitCode]) => {
  const { service, run } = await watched();
  expect(await service.ended(run(line, { exitCode }))).toBeDefined();
  await service.idle();
  expect((await service.overview()).account.state).toMatch(/^(unchecked|undecided|hollow)$/);
});

test('a check left queued is not taken up on a system without a barrier', async () => {
  const { service, run, env, stateOf } = await watched();
  const { id } = await service.record(run());
  service.setups.hold(id, HALF_CHECK, { ...env, PROBATIVE_BARRIER: 'off' });
  service.ledger.setProgress(id, { state: 'replaying', pid: 2 ** 22 + 1 });
  service.watch(() => undefined);
  await service.idle();
  expect(stateOf(id)).toBe('listed');
});

test('secrets reach neither the ledger nor a report, and sandboxes are private', async () => {
  const { service, run, write, repository, env } = await watched();
  write({
    'test/half.test.js': `${HALF_TEST}test('prints ' + process.env.API_TOKEN, () => assert.equal(half(5), 2, process.env.DB_PASSWORD));\n`,
  });
  const id = await service.ended(
    run(`API_TOKEN=line-secret-1 ${HALF_CHECK}`, { env: { ...env, DB_PASSWORD: 'env-secret-2' } }),
  );
  await service.idle();
  expect(verdictsOf(service.report(id!))['prints [redacted]']).toBe('evidence');
  const cache = path.join(env.XDG_CACHE_HOME!, 'probative');
  const stored = [repository.stateDir, cache].flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(folder, name)),
  );
  expect(
    stored.filter(
      (file) => fs.statSync(file).isFile() && /(line|env)-secret/.test(fs.readFileSync(file, 'utf8')),
    ),
  ).toEqual([]);
  expect(fs.statSync(path.join(cache, 'sandboxes')).mode & 0o077).toBe(0);
});

test('the test at a line, and the whole project, have commands', async () => {
  const { service, run, root } = await watched();
  expect(await projectTestCommand(root, path.join(root, 'src'))).toBe('npm test');
  const id = await service.replay(run(await commandForTestAt(root, 'test/half.test.js', 5)));
  await service.idle();
  expect(verdictsOf(service.report(id))).toEqual({
    'halves an even number': undefined,
    'rounds down': 'evidence',
  });
  await expect(commandForTestAt(root, 'test/half.test.js', 1)).rejects.toThrow('no test at the cursor');
});

test('a row added to a table of cases, and a test in a new file that cannot be read, are marked as new', async () => {
  const table = (rows: string) =>
    `const test = require('node:test');\nfor (const word of [${rows}])\n  test('takes ' + word, () => {});\n`;
  const project = scratchRepository({ 'a.js': '1;\n', 'test/table.test.js': table("'one'") });
  project.write({
    'a.js': '2;\n',
    'test/table.test.js': table("'one', 'two'"),
    'test/odd.test.js': "require('node:test')('is odd', () => {});\n",
  });
  await project.cli(['replay', '--', 'node --test']);
  const { tests, untouchedGuards } = (await project.cli(['status', '--json'])).json;
  expect([
    tests.map(({ name, change }: Record<string, string>) => `${change} ${name}`).sort(),
    untouchedGuards,
  ]).toEqual([['added is odd', 'added takes two'], 1]);
});
