import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { ReplayRequest } from '../../server/lab/prepare';
import { LANGUAGES } from '../../server/languages';
import { availableProtection } from '../../server/platform/barrier';
import { openRepository } from '../../server/project/repository';
import { replayCheck } from '../../server/questions';
import { CLI, scratchRepository } from '../support/scratch';
import { countingServer } from '../support/servers';
import { needs } from '../support/toolchain';
import { fingerprint } from '../support/untouched';

const ASK = `const ask = (to) => new Promise((end, fail) =>
  require('net').connect(to).on('data', (data) => end(String(data))).on('error', fail));`;

function project(barrier: string, body: string, files: Record<string, string> = {}) {
  const made = scratchRepository({
    'sum.js': 'exports.sum = (a, b) => a - b;',
    '.gitignore': 'data',
    ...files,
  });
  made.write({
    'data/real.db': 'rows',
    'sum.js': 'exports.sum = (a, b) => a + b;',
    'sum.test.js': `const fs = require('fs'), os = require('os'), assert = require('assert'); ${ASK}
      const project = Buffer.from('${Buffer.from(made.root).toString('hex')}', 'hex').toString();
      require('node:test')('adds', async (t) => { ${body}; assert.equal(await require('./sum').sum(2, 1), 3); });`,
  });
  const replay = async (more: Partial<ReplayRequest> = {}) =>
    replayCheck({
      languages: LANGUAGES,
      repository: await openRepository(made.root),
      command: 'node --test sum.test.js',
      cwd: made.root,
      env: { ...made.env, PROBATIVE_BARRIER: barrier },
      ...more,
    });
  return { ...made, replay };
}

const LOOPBACK = { host: '127.0.0.1', port: 0 };

describe.for(['namespaces', 'Landlock'])('behind %s', (barrier) => {
  test('a test keeps its own servers, processes, temporary files and caches', async (context) => {
    needs(context, 'unshare -rm true');
    expect(await availableProtection({ PROBATIVE_BARRIER: barrier })).toMatchObject({ barrier });
    const { replay } = project(
      barrier,
      `for (const where of [{ host: '127.0.0.1', port: 0 }, { port: 0 }, { path: os.tmpdir() + '/own-' + Date.now() }]) {
         const own = require('net').createServer((socket) => socket.end('own')).unref();
         await new Promise((end) => own.listen(where, end));
         assert.equal(await ask(where.path ? where : { host: 'localhost', port: own.address().port }), 'own');
         own.close();
       }
       const sleeper = require('child_process').spawn('sleep', ['60'], { detached: true });
       process.kill(-sleeper.pid);
       await require('events').once(sleeper, 'exit');
       const cache = os.homedir() + '/.cache/probative-test-tool';
       fs.mkdirSync(cache, { recursive: true });
       fs.writeFileSync(cache + '/entry', '');
       fs.chmodSync(cache + '/entry', 0o600)`,
    );
    expect(await replay()).toMatchObject({ verdict: 'evidence', refused: undefined });
  });

  test.for(['port', 'socket file'])(
    'a %s is refused and named, until it is granted',
    async (kind, context) => {
      needs(context, 'unshare -rm true');
      const { scratch, replay } = project(
        barrier,
        `assert.equal(await ask(JSON.parse(process.env.TO)), 'rows')`,
      );
      const [where, elsewhere] = ['db', 'other'].map((name) =>
        kind === 'port' ? LOOPBACK : { path: path.join(scratch, name) },
      );
      const [service, other] = [await countingServer(where, 'rows'), await countingServer(elsewhere)];
      const to = JSON.stringify({ ...where, port: service.port });
      const command = `TO='${to}' node --test sum.test.js`;

      const refused = await replay({ command, access: [other.address] });
      expect(refused).toMatchObject({ verdict: 'inconclusive', refused: [service.address] });
      expect(refused.reason).toContain(`probative access ${service.address}`);
      const script = await replay({
        command: `TO='${to}' node -e "require('./sum.test')"`,
        access: [service.address],
      });
      expect(script.reason).toContain('Only a known test runner');
      expect(service.connections()).toBe(0);
      expect((await replay({ command, access: [service.address] })).verdict).toBe('evidence');
    },
  );

  test('a host name is refused and named, without a question to any name server', async (context) => {
    needs(context, 'unshare -rm true');
    const { scratch, sh, write } = project(barrier, `await ask({ host: 'db.shop.test', port: 5432 })`);
    write({ '../resolv.conf': 'nameserver 127.0.0.1\nsearch office.test\n' });
    const replay = `PROBATIVE_BARRIER=${barrier} node ${CLI} replay -- node --test sum.test.js; true`;
    expect(
      sh(`unshare -rm sh -c 'mount --bind ${scratch}/resolv.conf /etc/resolv.conf && ${replay}'`),
    ).toContain('"probative access db.shop.test"');
  });

  test('a run that uses a service can clean up there when it is ended', async (context) => {
    needs(context, 'unshare -rm true');
    const [started, cleaned] = [await countingServer(LOOPBACK, 'x'), await countingServer(LOOPBACK, 'x')];
    const { replay } = project(
      barrier,
      `let cleaning;
       process.on('SIGTERM', () => cleaning ??= setTimeout(() => ask({ port: ${cleaned.port} }).then(() => process.exit(1)), 200));
       await ask({ port: ${started.port} });
       await new Promise((end) => setTimeout(end, 600_000))`,
    );
    const stop = new AbortController();
    const running = replay({ access: [started.address, cleaned.address], signal: stop.signal });
    await expect.poll(started.connections, { timeout: 60_000 }).toBe(1);
    stop.abort();
    await expect(running).rejects.toThrow();
    expect(cleaned.connections()).toBe(1);
  });
});

test('old code that fails only because a service is refused gives no evidence', async (context) => {
  needs(context, 'unshare -rm true');
  const service = await countingServer(LOOPBACK, '3');
  const { replay } = project('', '', {
    'sum.js': `${ASK} exports.sum = () => ask({ port: ${service.port} });`,
  });
  expect(await replay()).toMatchObject({ verdict: 'inconclusive', refused: [service.address] });
  expect((await replay({ access: [service.address] })).verdict).toBe('guard');
});

test('a test that skips itself without its service is inconclusive', async (context) => {
  needs(context, 'unshare -rm true');
  const service = await countingServer(LOOPBACK, 'rows');
  const { replay } = project('', `try { await ask({ port: ${service.port} }); } catch { return t.skip(); }`);
  expect(await replay()).toMatchObject({ verdict: 'inconclusive', refused: [service.address] });
});

test("in CI the machine's own loopback is open", async (context) => {
  needs(context, 'unshare -rm true');
  const service = await countingServer(LOOPBACK, 'rows');
  const { env, cli } = project('', `await ask({ port: ${service.port} })`);
  const verdictWith = async (CI: string) => {
    env.CI = CI;
    return (await cli(['replay', '--json', '--', 'node --test sum.test.js'])).json.verdict;
  };
  expect([await verdictWith('1'), await verdictWith('true')]).toEqual(['inconclusive', 'evidence']);
});

test('a path that a test works out reaches the sandbox, and git still has its history', async (context) => {
  needs(context, 'unshare -rm true');
  const { root, replay } = project(
    '',
    `fs.rmSync(project + '/data', { recursive: true });
     assert.equal(process.getuid(), ${process.getuid?.()});
     assert.match(require('child_process').execSync('git log --format=%s', { cwd: project }).toString(), /base/)`,
  );
  const before = fingerprint(root);
  expect(await replay()).toMatchObject({ verdict: 'evidence', protection: 'mounted' });
  expect(fingerprint(root)).toEqual(before);
});

test('writes to a linked folder succeed, and never reach it', async (context) => {
  needs(context, 'unshare -rm true');
  const { root, replay } = project('', `fs.writeFileSync('data/new', fs.readFileSync('data/real.db'))`, {
    'probative.json': '{ "link": ["data"] }',
  });
  expect((await replay()).verdict).toBe('evidence');
  expect(fs.readdirSync(path.join(root, 'data'))).toEqual(['real.db']);
});

test('a project that holds the cache is read-only instead', async (context) => {
  needs(context, 'unshare -rm true');
  const { root, env, replay } = project(
    '',
    `assert.throws(() => fs.rmSync(project + '/data/real.db'), /EROFS/)`,
  );
  env.XDG_CACHE_HOME = path.join(root, '.git', 'cache');
  expect(await replay()).toMatchObject({ verdict: 'evidence', protection: 'read-only' });
});

test("a test listens on a fixed port while one of the user's runs holds that port", async (context) => {
  needs(context, 'unshare -rm true');
  const { port, connections } = await countingServer(LOOPBACK, "the user's");
  const { replay } = project(
    '',
    `const own = require('net').createServer((socket) => socket.end('own')).unref();
     await new Promise((end, fail) => own.on('error', fail).listen(${port}, '127.0.0.1', end));
     assert.equal(await ask({ host: '127.0.0.1', port: ${port} }), 'own')`,
  );
  expect([(await replay()).verdict, connections()]).toEqual(['evidence', 0]);
});
