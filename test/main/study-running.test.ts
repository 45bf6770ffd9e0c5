import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { readStudy } from '../../server/study/definition';
import { CLI, writeFiles } from '../support/scratch';
import { processesUnder } from '../support/untouched';
import { scratchStudy, shellSet } from '../support/study';

const LOG = 'echo $PROBATIVE_BUG >> "$PROBATIVE_STUDY/log"';
const logIn = (folder: string) => fs.readFileSync(path.join(folder, 'log'), 'utf8').trim().split('\n');

test('after a kill, only the attempt that was under way is made again', async () => {
  const command = `${LOG}; [ $PROBATIVE_BUG = a ] || [ -e "$PROBATIVE_STUDY/go" ] || sleep 600`;
  const study = { sets: { set: shellSet('echo a; echo b') }, agents: { x: { command } } };
  const { folder, env, cli, records } = scratchStudy(study);
  const first = spawn(process.execPath, [CLI, 'study', 'run', 'study.json'], { cwd: folder, env });
  try {
    await vi.waitFor(() => expect(logIn(folder)).toEqual(['a', 'b']), { timeout: 200_000 });
    expect((await cli('run', 'study.json')).stderr).toContain('Another study is writing to');
  } finally {
    first.kill('SIGKILL');
  }
  await once(first, 'exit');
  await vi.waitFor(() => expect(processesUnder(folder)).toEqual([]), { timeout: 20_000 });
  const kept = records();

  writeFiles(folder, { go: '' });
  const { json, stderr } = await cli('run', 'study.json', '--json');
  expect(stderr).toContain('3 of 4 done');
  expect(json.records).toEqual({ planned: 4, made: 4 });
  expect(records()).toEqual(expect.arrayContaining(kept));
  expect(logIn(folder)).toEqual(['a', 'b', 'b']);

  writeFiles(folder, { 'study.json': JSON.stringify({ version: 1, ...study, budget: 5 }) });
  expect(await cli('run', 'study.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('set/a/x/none that was made with other settings'),
  });
});

test('shards share no bug, and merge into the whole study', async () => {
  const { folder, cli } = scratchStudy({ sets: { set: shellSet('seq 3') }, agents: { x: { command: LOG } } });
  const { stdout } = await cli('run', 'study.json', '--shard', '1/2', '--out', 'one', '--jobs', '2');
  expect(stdout).toContain('Incomplete: 4 of 6 records');
  await cli('run', 'study.json', '--shard', '2/2', '--out', 'two');
  expect(logIn(folder).sort()).toEqual(['1', '2', '3']);

  const { json } = await cli('report', 'one', 'two', 'one', '--out', 'all', '--json');
  expect(json).toMatchObject({ records: { planned: 6, made: 6 }, groups: [{ outcomes: { 'no-patch': 3 } }] });

  writeFiles(folder, { 'two/records/later.json': '{"schema":2}' });
  expect((await cli('report', 'two')).stderr).toContain('later.json is of a newer format');
});

test.for([
  ['run study.json --shard 3/2', '--shard takes I/N'],
  ['run study.json --jobs 0', '--jobs takes a whole number'],
  ['run study.json', 'The set "set" has no bug "7"'],
  ['report nowhere', 'Name a folder that a study wrote'],
  ['history run', 'Use one of these forms'],
])('"%s" is refused', async ([line, message]) => {
  const { cli } = scratchStudy({ sets: { set: { ...shellSet('seq 2'), only: ['7'] } } });
  expect(await cli(...line.split(' '))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test.for([
  [{ sets: {} }, '"sets" names no bug set'],
  [{ sets: { a: { type: 'git' } } }, '"sets.a.type" must be "history" or'],
  [{ sets: { a: { type: 'quixbugs', language: 'java' } } }, '"sets.a.path" must be given, as type string'],
  [{ sets: {}, arms: ['all'] }, '"arms.0" must be "none" or "reminder" or "replay"'],
  [{ sets: {}, agent: {} }, 'the file has the unknown key "agent"'],
  [{ sets: {}, budget: 0 }, '"budget" must not be empty, zero or negative'],
  [{ sets: {}, version: 2 }, '"version" must be 1'],
] as const)('the study %j is refused', ([study, message]) => {
  expect(() => readStudy(path.join(scratchStudy(study).folder, 'study.json'))).toThrow(message);
});
