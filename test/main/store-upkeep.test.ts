import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CheckService } from '../../server/checks/service';
import { removeOldFiles } from '../../server/project/retention';
import { takeSnapshot } from '../../server/project/snapshot';
import { ObjectStore } from '../../server/project/store';
import { agentProject, FIX, scriptedAgent } from '../support/agent-project';
import { HALF_CHECK, HALF_VERDICTS, halfProject, verdictsOf } from '../support/half-project';
import { runCli, scratchFolder } from '../support/scratch';
import { DIALECTS } from '../support/scripted-agents';

const DAY = 24 * 3600_000;
const DAMAGES: Record<string, (bytes: Buffer) => Buffer> = {
  emptied: () => Buffer.alloc(0),
  zeroed: (bytes) => Buffer.alloc(bytes.length),
  'cut short': (bytes) => bytes.subarray(0, bytes.length >> 1),
};

function damage(file: string, how = DAMAGES.emptied) {
  fs.chmodSync(file, 0o644);
  fs.writeFileSync(file, how(fs.readFileSync(file)));
}

const objectFile = (store: ObjectStore, oid: string) =>
  path.join(store.directory, oid.slice(0, 2), oid.slice(2));

test.each(Object.keys(DAMAGES))('any one object that is %s is written again', async (how) => {
  const { repository, sh } = await halfProject();
  const usersObjects = () => sh('find .git/objects -type f | sort | xargs cksum');
  const before = usersObjects();
  const store = new ObjectStore(repository);
  const { commit } = await takeSnapshot(store);
  const ids = store.objects.ids();
  expect(ids).toHaveLength(6);
  for (const oid of ids) {
    const sound = fs.readFileSync(objectFile(store, oid));
    damage(objectFile(store, oid), DAMAGES[how]);
    expect((await takeSnapshot(new ObjectStore(repository))).commit).toBe(commit);
    expect(fs.readFileSync(objectFile(store, oid))).toEqual(sound);
  }
  expect(usersObjects()).toBe(before);
});

test('snapshots that meet the same damage at once are all whole', async () => {
  const { repository } = await halfProject();
  const store = new ObjectStore(repository);
  await takeSnapshot(store);
  for (const oid of store.objects.ids()) damage(objectFile(store, oid));
  const texts = [1, 2, 3, 4].map(async () => {
    const own = new ObjectStore(repository);
    return own.text(await own.files((await takeSnapshot(own)).commit), 'src/half.js');
  });
  for (const text of await Promise.all(texts)) expect(text).toContain('Math.floor');
});

test('damage that git meets without failing is repaired, and the same read gives the text', async () => {
  const { repository } = await halfProject();
  const store = new ObjectStore(repository);
  const files = await store.files((await takeSnapshot(store)).commit);
  damage(objectFile(store, files.get('src/half.js')!.oid));
  expect(await store.text(files, 'src/half.js')).toContain('Math.floor');
});

test('a snapshot that cannot be made whole is gone, and the others stay', async () => {
  const { repository, write } = await halfProject();
  const store = new ObjectStore(repository);
  const earlier = await takeSnapshot(store);
  write({ 'src/half.js': 'exports.half = (n) => n >> 1;\n' });
  const later = await takeSnapshot(store);
  damage(objectFile(store, (await store.files(earlier.commit)).get('src/half.js')!.oid));
  const fresh = new ObjectStore(repository);
  expect(await fresh.resolve(earlier.commit)).toBeUndefined();
  await expect(fresh.files(earlier.commit)).rejects.toThrow('Run the check again.');
  expect(await fresh.resolve(later.commit)).toBe(later.commit);
});

test('the first replay after a power cut gives its verdict', async () => {
  const { repository, cli } = await halfProject();
  const store = new ObjectStore(repository);
  await takeSnapshot(store);
  for (const oid of store.objects.ids()) damage(objectFile(store, oid));
  damage(path.join(store.directory, 'info/alternates'), DAMAGES.zeroed);
  expect(verdictsOf((await cli(['replay', '--json', '--', HALF_CHECK])).json)).toEqual(HALF_VERDICTS);
});

test("a stop is still judged when the snapshot of the task's start is lost", async () => {
  const project = await agentProject();
  const agent = scriptedAgent(project, DIALECTS.claude);
  project.write({ 'notes.md': 'A draft.\n' });
  await agent.prompt();
  project.write(FIX);
  project.sh('for file in .git/probative/objects/??/*; do chmod u+w "$file"; : > "$file"; done');
  expect((await agent.stop()).hold).toContain('test');
});

/** A project whose index is no newer than its one file, so that git can't trust that file's time. */
async function freshCheckout() {
  const project = await halfProject();
  project.sh(`git config core.trustctime false; git config filter.count.clean 'echo >> .git/reads; cat'
    echo 'a.txt filter=count' > .git/info/attributes; echo one > a.txt; touch -t 202001150000 a.txt
    git add a.txt; touch -t 202001150000 .git/index`);
  const stored = async () => {
    const store = new ObjectStore(project.repository);
    return store.text(await store.files((await takeSnapshot(store)).commit), 'a.txt');
  };
  return { ...project, stored };
}

test('files that are as new as the index are read once, and the index stays as it is', async () => {
  const { sh, stored } = await freshCheckout();
  const index = sh('cksum .git/index');
  await stored();
  const reads = sh('wc -l < .git/reads');
  expect(await stored()).toBe('one\n');
  expect([sh('wc -l < .git/reads'), sh('cksum .git/index')]).toEqual([reads, index]);
});

test('the refreshed index hides no edit, and gives way to damage and to a new index of the user', async () => {
  const { sh, stored } = await freshCheckout();
  sh('echo two > a.txt; touch -t 202001150000 a.txt');
  expect([await stored(), await stored()]).toEqual(['two\n', 'two\n']);
  damage(sh('ls "$PWD"/.git/probative/refreshed-index-*').trim(), DAMAGES['cut short']);
  expect(await stored()).toBe('two\n');
  sh('git rm -qf --cached a.txt; echo a.txt >> .git/info/exclude');
  expect(await stored()).toBeUndefined();
});

test('damaged compiled code is compiled again by the call that meets it', async () => {
  const { root, env } = await halfProject();
  const cache = scratchFolder();
  const status = () => runCli(['status'], { cwd: root, env: { ...env, XDG_CACHE_HOME: cache } });
  const { stdout } = await status();
  const folder = path.join(cache, 'probative/code');
  const file = path.join(folder, fs.readdirSync(folder)[0]);
  damage(file, (bytes) => bytes.fill(0, 32_768, 98_304));
  const damaged = fs.statSync(file).ino;
  expect(await status()).toMatchObject({ status: 0, stdout });
  const repaired = fs.statSync(file).ino;
  await status();
  expect([repaired === damaged, fs.statSync(file).ino]).toEqual([false, repaired]);
});

test('a check keeps its snapshot for as long as the ledger has it', async () => {
  const { repository, root, env } = await halfProject();
  const service = new CheckService(repository);
  const { id } = (await service.record({ line: HALF_CHECK, cwd: root, env, source: 'terminal' }))!;
  const { commit } = service.ledger.check(id)!.snapshot;
  const kept = async () => [service.ledger.checks().length, await service.newStore().resolve(commit)];
  const month = path.join(service.ledger.folder, fs.readdirSync(service.ledger.folder)[0]);
  fs.utimesSync(month, new Date(), new Date(Date.now() + 10 * DAY));
  removeOldFiles(repository.stateDir, Date.now() + 95 * DAY);
  expect(await kept()).toEqual([1, commit]);
  removeOldFiles(repository.stateDir, Date.now() + 101 * DAY);
  expect(await kept()).toEqual([0, undefined]);
});

test('a command alone removes old records and snapshots, and keeps the objects still in use', async () => {
  const project = await agentProject();
  project.write({ ...FIX, 'draft.js': '1' });
  await project.cli(['status']);
  project.write({ '.git/probative/ledger/2020-01.jsonl': '\n' });
  project.sh('rm draft.js; find .git/probative -type f -exec touch -t 202001150000 {} +');
  expect((await project.cli(['status'])).status).toBe(0);
  await project.settled();
  expect(project.sh('find .git/probative/ledger .git/probative/objects/?? -type f -mtime +90')).toBe('');
  const stored = project.sh(
    'GIT_OBJECT_DIRECTORY=.git/probative/objects git cat-file --batch-all-objects --batch',
  );
  expect(stored).toContain('Math.min');
});
