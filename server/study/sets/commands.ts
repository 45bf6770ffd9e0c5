import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../../platform/files';
import { toPosix } from '../../platform/paths';
import { quote } from '../../shell/words';
import type { SetOfType } from '../definition';
import { runStep } from '../shell';
import type { Bug, BugList, SetContext } from './set';

/** A replay repeats only the steps of a line that it knows to be a check. It runs a script whole. */
const TEST_SCRIPT = 'probative-test.sh';

/** A set that is described by shell lines, in which `$BUG` is the bug's name. */
export async function commandBugs(set: SetOfType<'commands'>, context: SetContext): Promise<BugList> {
  const { folder: cwd, signal } = context;
  const listing = path.join(context.scratch, 'bugs.txt');
  await runStep({ script: `( ${set.list}\n) > ${quote(toPosix(listing))}`, cwd, env: process.env, signal });

  const bugOf = (id: string): Bug => {
    const withName = (line: string): string => `export BUG=${quote(id)}\n${line}\n`;
    const compile = set.compile && withName(set.compile);
    return {
      id,
      task: `This project has a bug. Fix it. Its tests run with: bash ${TEST_SCRIPT}`,
      test: `bash ${TEST_SCRIPT}`,
      compile,
      config: { test: [TEST_SCRIPT], build: compile },
      async write(state, folder) {
        await runStep({ script: set[state], cwd, env: { ...process.env, BUG: id, DIR: folder }, signal });
        writeFileSync(path.join(folder, TEST_SCRIPT), withName(set.test));
      },
    };
  };
  const ids = (readText(listing) ?? '').split('\n').map((line) => line.trim());
  return { bugs: ids.filter(Boolean).map(bugOf) };
}
