import fs from 'node:fs';
import { expect, test } from 'vitest';
import { scratchStudy } from '../support/study';
import { needs } from '../support/toolchain';

const writing = (body: string) => `echo 'exports.half = (n) => ${body};' >`;
const halves = {
  type: 'commands',
  list: 'echo one',
  buggy: `${writing('n >> 1')} "$DIR/half.js"`,
  fixed: `${writing('n / 2')} "$DIR/half.js"`,
  test: `node -e "process.exit(Number(require('./half').half(3) !== 1.5))"`,
};
const recording = (...commands: string[]) =>
  JSON.stringify({
    messages: commands.map((line) => ({ role: 'assistant', content: `Next.\n\`\`\`bash\n${line}\n\`\`\`` })),
  });

test('a recorded run is played in isolation, and a missing one is a failed set-up', async (context) => {
  needs(context, 'unshare -rm true');
  const agents = { model: { recorded: 'runs/$BUG.json' }, absent: { recorded: 'none/$BUG.json' } };
  const { cli, records, folder } = scratchStudy({ sets: { halves }, agents }, { 'runs/.keep': '' });
  const run = recording(
    `${writing('n / 2')} /testbed/half.js`,
    `node -e "console.log(require('./half').half(3))"`,
    `node -e "console.log(require('./half').half(4))"`,
    'pytest-that-is-missing/run.sh',
    `touch ${folder}/outside`,
    'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git add -A',
  );
  fs.writeFileSync(`${folder}/runs/one.json`, run);
  const { stdout } = await cli('run', 'study.json');
  expect(stdout).toContain(
    "by exit status: 2/2 checks, 1/1 runs' ends\n  Hollow with output: 1/2 checks, 0/1",
  );

  const attemptOf = (name: string) => records().find(({ agent }) => agent === name);
  expect(attemptOf('model')).toMatchObject({
    patch: 'passing',
    checks: [{ verdict: 'differs' }, { verdict: 'guard' }],
  });
  expect(attemptOf('absent')).toMatchObject({
    cause: 'set-up',
    reason: expect.stringContaining('one.json is missing'),
  });
  expect(fs.existsSync(`${folder}/outside`)).toBe(false);
});
