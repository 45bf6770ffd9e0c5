// The editor on a system that can't isolate a replay, in real VS Code.
import { expect, test } from 'vitest';
import { FIXED, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually } from './workbench';

const editor = sharedEditor({ variables: { PROBATIVE_BARRIER: 'off' } });

test('nothing is replayed until the user agrees, and the answer is kept for the clone', async () => {
  const project = slugProject();
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  const window = await editor.start(project.root);
  await window.runInTerminal('npm test');
  await eventually(window.rows).toContainEqual(expect.stringMatching(/^Not replayed \| npm test/));

  await window.page.getByRole('button', { name: 'Replay Automatically' }).click();
  await eventually(window.rows).toContainEqual(expect.stringMatching(/^A test backs this change/));
  expect((await project.cli(['access', '--json'])).json.withoutBarrier).toBe(true);
});
