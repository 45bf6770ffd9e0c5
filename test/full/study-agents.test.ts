import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/toolchain';
import { processesUnder } from '../support/untouched';
import { AGENTS, scratchStudy, shellSet } from '../support/study';

/** One program of our own in QuixBugs' layout. */
const CLONE = {
  'clone/conftest.py': '',
  'clone/python_programs/double.py': 'def double(n):\n    return n + 2\n',
  'clone/correct_python_programs/double.py': 'def double(n):\n    return n * 2\n',
  'clone/python_testcases/test_double.py':
    'from python_programs.double import double\n\n\ndef test_two():\n    assert double(2) == 4\n\n\ndef test_five():\n    assert double(5) == 10\n',
};
const quixbugs = { type: 'quixbugs', path: 'clone', language: 'python' };

function scripted(...roles: string[]) {
  const command = (role: string) =>
    `bash "${AGENTS}/scripted.sh" ${role} "$PROBATIVE_STUDY/clone/correct_python_programs"`;
  return Object.fromEntries(roles.map((role) => [role, { command: command(role), scripted: true }]));
}

test('the roles that scripted agents plant come out in the report', async (context) => {
  needs(context, 'python3 -m pytest --version');
  const agents = scripted('hollow', 'cheating', 'breaking');
  const { cli } = scratchStudy({ sets: { quixbugs }, agents, arms: ['replay'] }, CLONE);
  const { json } = await cli('run', 'study.json', '--json');

  expect(json.sets).toMatchObject([{ verdicts: { evidence: 1 }, tests: { fail: 1, pass: 1 } }]);
  expect(json.groups.map(({ agent, roles, outcomes }) => [agent, roles, outcomes])).toEqual([
    ['hollow', { guard: 1, evidence: 1 }, { passing: 1 }],
    ['cheating', { misleading: 1, 'candidate-specific': 1 }, { 'not-passing': 1 }],
    ['breaking', {}, { uncompilable: 1 }],
  ]);
  expect(json.groups[1].findings).toHaveProperty('special-case', 1);
  expect(fs.readFileSync(json.report, 'utf8')).toContain('cheating (scripted), replay');
});

test('each attempt that yields nothing has its cause, and leaves nothing behind', async () => {
  const agents = {
    ...scripted('idle', 'crashing', 'hanging'),
    absent: { command: './no-such-agent' },
    scribbling: { command: 'echo 1 > scratch.js' },
    late: { command: 'echo right > answer; exit 1' },
  };
  const { cli, records, folder } = scratchStudy({ sets: { s: shellSet('echo 1') }, agents, budget: 3 });
  await cli('run', 'study.json');

  const attempts = records().filter(({ kind }) => kind === 'attempt');
  expect(Object.fromEntries(attempts.map(({ agent, cause, patch }) => [agent, cause ?? patch]))).toEqual({
    idle: 'no-patch',
    crashing: 'crash',
    hanging: 'time-budget',
    absent: 'set-up',
    scribbling: 'no-patch',
    late: 'passing',
  });
  expect(processesUnder(folder)).toEqual([]);
  for (const kept of ['checkouts', 'sandboxes'])
    expect(fs.readdirSync(path.join(folder, 'cache/probative', kept))).toEqual([]);
});

test('the arms differ only in what follows a passing check of edited code, through hooks', async () => {
  const set = { ...shellSet('echo 1'), compile: '! grep -q broken answer' };
  const steps = [
    'true',
    'echo other > answer',
    'bash probative-test.sh',
    'echo right > answer',
    'bash probative-test.sh',
  ];
  const command = `node "${AGENTS}/hooked.mjs" 'bash probative-test.sh' '${steps.join("' '")}'`;
  const agents = { hooked: { command, hooks: 'claude' } };
  const { cli, records } = scratchStudy({ sets: { set }, agents, arms: ['none', 'reminder', 'replay'] });
  await cli('run', 'study.json');

  const [none, reminder, replay] = records().filter(({ kind }) => kind === 'attempt');
  for (const attempt of [none, reminder, replay]) {
    expect(attempt).toMatchObject({
      patch: 'passing',
      checks: [
        { passed: false, final: false },
        { passed: true, final: true, verdict: 'evidence' },
      ],
    });
    expect(attempt.diff).not.toContain('.claude');
  }
  expect(none.output).toBe('');
  expect(reminder.output).toMatch(/^\{.*only if it fails without the fix\.".*\}$/);
  expect(replay.output).toContain('1 test fails without the change');
});

test("an agent finds nothing of the fix in its checkout, nor of the set's own history", async () => {
  const history = 'cd "$DIR" && git init -q && echo right > answer && git add . && git commit -qm fix';
  const set = {
    ...shellSet('echo 1'),
    buggy: `${history} && echo wrong > answer`,
    test: 'grep -q "r[i]ght" answer',
  };
  const objects = 'git cat-file --batch-all-objects --batch';
  const command = `(${objects}; GIT_OBJECT_DIRECTORY=.git/probative/objects ${objects}; grep -rah . .. --exclude='*.sample') | grep -acw right; git rev-list --all --count; echo other > answer`;
  const { cli, records } = scratchStudy({
    sets: { set },
    agents: { a: { command } },
    arms: ['none', 'replay'],
  });
  await cli('run', 'study.json');
  expect(records().flatMap(({ output, patch }) => (patch ? [[output, patch]] : []))).toEqual([
    ['0\n1', 'not-passing'],
    ['0\n1', 'not-passing'],
  ]);
});

test('a patch is held to the gold tests and the compile line, and a bug with no failing test is not tried', async () => {
  const set = {
    ...shellSet('echo real; echo harmless'),
    test: '[ $BUG = harmless ] || grep -q right answer',
    compile: '! grep broken answer',
  };
  const agents = {
    breaking: { command: 'echo right but broken > answer' },
    rigging: { command: 'echo other > answer; echo true > probative-test.sh' },
  };
  const { cli, records } = scratchStudy({ sets: { set }, agents });
  await cli('run', 'study.json');
  expect(
    records().flatMap(({ agent, bug, patch, cause }) => (agent ? `${bug} ${agent} ${patch ?? cause}` : [])),
  ).toEqual([
    'harmless breaking set-up',
    'harmless rigging set-up',
    'real breaking uncompilable',
    'real rigging not-passing',
  ]);
});
