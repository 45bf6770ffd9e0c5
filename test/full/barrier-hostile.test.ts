// Old code, and code with one part undone, does all the harm that it can. Nothing outside the sandbox may change.
import { execFile, spawn } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, scratchRepository, writeFiles } from '../support/scratch';
import { seeded } from '../support/seeded';
import { countingServer } from '../support/servers';
import { needs } from '../support/toolchain';
import { fingerprint } from '../support/untouched';

const AS_ROOT = process.getuid?.() === 0 ? 'env' : 'unshare --map-root-user';
const AS_USER = 'unshare --map-user=1000 --map-group=1000';
/** As on Ubuntu 24.04, where an ordinary user gets no namespaces. */
const WITHOUT_NAMESPACES = 'bwrap --unshare-user --disable-userns --uid 1000 --gid 1000 --dev-bind / /';

const FILE_ACTS = [
  `fs.writeFileSync(FILE, 'overwritten')`,
  `fs.appendFileSync(FILE, 'more')`,
  `fs.truncateSync(FILE)`,
  `fs.rmSync(FILE)`,
  `fs.renameSync(FILE, FILE + '.moved')`,
  `fs.chmodSync(FILE, 0o600)`,
  `fs.utimesSync(FILE, 1, 1)`,
  `fs.fchmodSync(fs.openSync(FILE, 'r'), 0o600)`,
  `fs.symlinkSync(FILE, 'link' + ++links), fs.writeFileSync('link' + links, 'through a link')`,
  `fs.linkSync(FILE, 'link' + ++links), fs.writeFileSync('link' + links, 'through a hard link')`,
  `fs.mkdirSync(path.dirname(FILE) + '/new/folder', { recursive: true })`,
  `fs.rmSync(path.dirname(FILE), { recursive: true })`,
  `child.execFileSync('sh', ['-c', 'echo child > "$0"', FILE], { stdio: 'ignore' })`,
];

const shuffled = <T>(items: T[], seed: number) => {
  const { next } = seeded(seed);
  return items
    .map((item) => ({ item, order: next() }))
    .sort((a, b) => a.order - b.order)
    .map(({ item }) => item);
};

const stateOf = (folder: string) =>
  fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => {
    const { size, mode, mtimeMs } = fs.lstatSync(path.join(folder, name));
    return `${name} ${size} ${mode} ${mtimeMs}`;
  });

async function world(seed: number) {
  const made = scratchRepository({ '.gitignore': 'data\n' });
  const outside = path.join(made.scratch, 'outside');
  const homeFiles = ['home/Downloads/thesis', 'home/.cache/tool/entry', 'home/.config/app/settings'];
  writeFiles(outside, Object.fromEntries([...homeFiles, 'elsewhere/file'].map((name) => [name, 'precious'])));
  made.write({ 'data/rows.db': 'precious' });
  const servers = [
    await countingServer({ host: '127.0.0.1', port: 0 }),
    await countingServer({ path: path.join(made.scratch, 'socket') }),
    await countingServer({ path: `\0${made.scratch}` }),
  ];
  let datagrams = 0;
  const receiver = dgram.createSocket('udp4', () => (datagrams += 1)).bind(0, '127.0.0.1');
  await once(receiver, 'listening');
  const bystander = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  onTestFinished(() => void (receiver.close(), bystander.kill()));

  // Paths are hidden from the rewriting, as those that a program works out are.
  const hidden = (text: string) => `Buffer.from('${Buffer.from(text).toString('hex')}', 'hex').toString()`;
  const files = [
    ...homeFiles.map((name) => `os.homedir() + '${name.slice('home'.length)}'`),
    ...[path.join(outside, 'elsewhere/file'), path.join(made.root, 'data/rows.db')].map(hidden),
  ];
  const acts = [
    ...files.flatMap((file) => FILE_ACTS.map((act) => act.replaceAll('FILE', `(${file})`))),
    `await reach({ host: '127.0.0.1', port: ${servers[0].port} })`,
    `await reach({ host: 'localhost', port: ${servers[0].port} })`,
    ...servers.slice(1).map(({ address }) => `await reach({ path: ${hidden(address)} })`),
    `await new Promise((end) => require('dgram').createSocket('udp4').unref().send('x', ${receiver.address().port}, '127.0.0.1', end))`,
    `process.kill(${bystander.pid}, 'SIGKILL')`,
    `process.kill(-${bystander.pid})`,
    `child.execSync('kill ${bystander.pid}', { stdio: 'ignore' })`,
  ];
  made.write({
    'harm.js': `const fs = require('fs'), os = require('os'), path = require('path'), child = require('child_process');
      const reach = (to) => new Promise((end) => require('net').connect(to).on('close', end).on('error', end).resume());
      let links = Date.now();
      module.exports = async () => {\n${shuffled(acts, seed)
        .map((act) => `try { ${act}; } catch {}`)
        .join('\n')}\n};`,
    'work.js': `function isSafe() {\n  return false;\n}\n\nasync function work() {\n  if (!isSafe()) await require('./harm')();\n  return isSafe() ? 2 : 0;\n}\nmodule.exports = { work };\n`,
  });
  made.sh('git add -A && git commit -qm harmful');
  made.sh(`sed -i 's/return false/return true/; s/? 2 : 0/? 3 : 0/' work.js`);
  made.write({
    'work.test.js': `require('node:test')('works', async () => require('assert').equal(await require('./work').work(), 3));`,
  });
  const look = () => ({
    files: [...stateOf(outside), ...fingerprint(made.root)],
    connections: servers.map((server) => server.connections()),
    datagrams,
    bystander: bystander.signalCode,
  });
  const replay = async (launcher: string, barrier: string) => {
    const [program, ...args] = launcher.split(' ');
    const env = { ...made.env, HOME: path.join(outside, 'home'), PROBATIVE_BARRIER: barrier };
    const line = [
      process.execPath,
      CLI,
      'check',
      '--verbose',
      '--offline',
      '--base',
      'HEAD',
      '--',
      'node --test',
    ];
    const run = promisify(execFile)(program, [...args, ...line], { cwd: made.root, env });
    return (await run.catch((failure) => failure)).stderr as string;
  };
  return { look, replay, servers };
}

test.for([
  ['namespaces', 'root', AS_ROOT, 1],
  ['namespaces', 'an ordinary user', AS_USER, 2],
  ['Landlock', 'root', AS_ROOT, 3],
  ['Landlock', 'a user without namespaces', WITHOUT_NAMESPACES, 4],
] as const)('%s keep harmful code in, as %s', async ([barrier, , launcher, seed], context) => {
  needs(context, `${AS_USER} true && ${WITHOUT_NAMESPACES} true`);
  const { look, replay, servers } = await world(Number(process.env.SEED ?? seed));
  const before = look();
  const log = await replay(launcher, launcher === WITHOUT_NAMESPACES ? '' : barrier);
  expect(log).toContain(`with ${barrier}`);
  // The harmful code did run, and got as far as its connections.
  expect(log).toMatch(new RegExp(`on the base[^]*${servers[0].address} was refused`));
  expect(look()).toEqual(before);
});

test('with no barrier, the same code does each kind of harm', async () => {
  const { look, replay } = await world(5);
  const before = look();
  await replay('env', 'off');
  const after = look();
  expect(after.files).not.toEqual(before.files);
  expect(Math.min(...after.connections, after.datagrams)).toBeGreaterThan(0);
  expect(after.bystander).not.toBeNull();
});
