import { expect, test } from 'vitest';
import { memoryFolder } from '../../server/platform/memory-folder';
import { carriedAfter, preambleOf, stepsAffecting, type CarriedStep } from '../../server/shell/carried';

const context = { root: '/project', cwd: '/project', env: {} };

async function preambleAfter(lines: string[], hasFailed = false) {
  let steps: CarriedStep[] = [];
  for (const line of lines) steps = await carriedAfter(steps, line, context, hasFailed);
  return preambleOf(stepsAffecting('pytest $ARGS', steps, {}), context.cwd)
    .split('\n')
    .slice(0, -1);
}

test.for([
  [
    ['export A=1 && git push', 'unset B'],
    ['export A=1', 'unset B'],
  ],
  [['export A=$(aws sts)', 'export A=2'], ['export A=2']],
  [
    ['export A=1', 'export B=$A', 'export A=2'],
    ['export A=1', 'export B=$A', 'export A=2'],
  ],
  [
    ['A=1', 'export A'],
    ['A=1', 'export A'],
  ],
  [['OUT=$(curl x); ARGS=-q'], ['ARGS=-q']],
  [
    ['set -a', 'A=1'],
    ['set -a', 'A=1'],
  ],
  [['(export A=1)', 'A=1 pytest', 'bash -c "export A=1"', 'source absent.sh'], []],
  [['cd app && export A=$PWD'], ['cd /project/app', 'export A=$PWD', 'cd /project']],
  [['[ -d db ] && export A=1'], ['{ [ -d db ] && export A=1; }']],
])('after %j a replay starts with %j', async ([lines, expected]) => {
  expect(await preambleAfter(lines!)).toEqual(expected);
});

test('a line that failed has set only what came before the failure', async () => {
  expect(await preambleAfter(['export A=1 && make && export B=1'], true)).toEqual(['export A=1']);
});

test('secrets wait nowhere on a system without a folder in memory', () => {
  expect([memoryFolder({}, 'darwin'), memoryFolder({}, 'win32')]).toEqual([undefined, undefined]);
  expect(memoryFolder({ XDG_RUNTIME_DIR: '/no/such/folder' }, 'linux')).toBeUndefined();
});
