import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { availableProtection } from '../../server/platform/barrier';
import { openRepository } from '../../server/project/repository';
import { replayCheck } from '../../server/replay';
import { scratchRepository } from '../support/scratch';
import { needs } from '../support/toolchain';
import { fingerprint } from '../support/untouched';

function project(barrier: string, body: string, files: Record<string, string> = {}) {
  const made = scratchRepository({
    'sum.js': 'exports.sum = (a, b) => a - b;',
    '.gitignore': 'data',
    ...files,
  });
  made.write({
    'data/real.db': 'rows',
    'sum.js': 'exports.sum = (a, b) => a + b;',
    'sum.test.js': `const fs = require('fs'), assert = require('assert');
      const project = Buffer.from('${Buffer.from(made.root).toString('hex')}', 'hex').toString();
      require('node:test')('adds', async () => { ${body}; assert.equal(require('./sum').sum(2, 1), 3); });`,
  });
  const replay = async (isolated = false) =>
    replayCheck({
      languages: LANGUAGES,
      repository: await openRepository(made.root),
      command: 'node --test sum.test.js',
      cwd: made.root,
      env: { ...made.env, PROBATIVE_BARRIER: barrier },
      isolated,
    });
  return { ...made, replay };
}

async function listen(server: net.Server, where: net.ListenOptions) {
  let connections = 0;
  server.on('connection', (socket) => ((connections += 1), socket.destroy()));
  await new Promise<void>((resolve) => server.listen(where, resolve));
  onTestFinished(() => void server.close());
  return () => connections;
}

describe.for([
  ['a mount namespace', 'unshare -rm true'],
  ['bubblewrap', 'bwrap --dev-bind / / true'],
])('behind %s', ([barrier, probe]) => {
  test('a path that a test works out reaches the sandbox, and git still has its history', async (context) => {
    needs(context, probe);
    expect(await availableProtection({ PROBATIVE_BARRIER: barrier })).toMatchObject({
      barrier,
      canIsolate: true,
    });
    const { root, replay } = project(
      barrier,
      `fs.rmSync(project + '/data', { recursive: true });
       assert.equal(process.getuid(), ${process.getuid?.()});
       assert.match(require('child_process').execSync('git log --format=%s', { cwd: project }).toString(), /base/)`,
    );
    const before = fingerprint(root);
    expect(await replay()).toMatchObject({ verdict: 'evidence', protection: 'mounted' });
    expect(fingerprint(root)).toEqual(before);
  });

  test('a linked folder can be written to', async (context) => {
    needs(context, probe);
    const { root, replay } = project(
      barrier,
      `fs.writeFileSync('data/new', fs.readFileSync('data/real.db'))`,
      {
        'probative.json': '{ "link": ["data"] }',
      },
    );
    expect((await replay()).verdict).toBe('evidence');
    expect(fs.readFileSync(path.join(root, 'data/new'), 'utf8')).toBe('rows');
  });

  test('an isolated run has its own loopback, and reaches no server or file outside', async (context) => {
    needs(context, probe);
    const server = http.createServer();
    const overTcp = await listen(server, { host: '127.0.0.1', port: 0 });
    const { scratch, replay } = project(
      barrier,
      `const net = require('net'), outside = project + '/../';
       const reaches = (to) => new Promise((end) => {
         const socket = net.connect(to, () => (socket.destroy(), end(true))).on('error', () => end(false));
       });
       await reaches({ host: '127.0.0.1', port: ${(server.address() as net.AddressInfo).port} });
       await reaches({ path: outside + 'socket' });
       try { fs.writeFileSync(outside + 'written', ''); } catch {}
       fs.writeFileSync(require('os').tmpdir() + '/own', '');
       const own = net.createServer().listen(0, '127.0.0.1').unref();
       await new Promise((end) => own.on('listening', end));
       assert.ok(await reaches({ host: '127.0.0.1', port: own.address().port }))`,
    );
    const overSocket = await listen(net.createServer(), { path: path.join(scratch, 'socket') });
    const reached = () => [overTcp() > 0, overSocket() > 0, fs.existsSync(path.join(scratch, 'written'))];

    expect((await replay(true)).verdict).toBe('evidence');
    expect(reached()).toEqual([false, false, false]);
    await replay(false);
    expect(reached()).toEqual([true, true, true]);
  });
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

test('with no barrier, a replay that must be isolated runs nothing', async () => {
  const { scratch, replay } = project('off', `fs.writeFileSync(project + '/../ran', '')`);
  expect(await replay(true)).toMatchObject({ verdict: 'inconclusive', tests: [] });
  expect(fs.existsSync(path.join(scratch, 'ran'))).toBe(false);
});
