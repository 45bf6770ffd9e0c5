// The commands that stop, repeat and tidy up, in real VS Code.
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'vitest';
import { FIXED, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually, like } from './workbench';

const editor = sharedEditor();

test('a replay is cancelled, examined on request, cleared away and switched off, and an install is stopped', async () => {
  const project = slugProject();
  const hold = path.join(project.scratch, 'hold');
  const waitsWhileHeld = `test('waits', async () => {
    const { existsSync } = await import('node:fs');
    while (process.env.PROBATIVE_REPLAY && existsSync(${JSON.stringify(hold)}))
      await new Promise((resolve) => setTimeout(resolve, 50));
  });\n`;
  fs.writeFileSync(hold, '');
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE + waitsWhileHeld });
  const window = await editor.start(project.root);

  await window.runInTerminal('npm test');
  await eventually(window.statusBar).toBe('Replaying');
  await window.command('Probative: Cancel Replay');
  await eventually(window.rows).toContainEqual(like(/^Cancelled \| .*npm test/));

  fs.rmSync(hold);
  await window.command('Probative: Examine the Change');
  await eventually(() => window.panel.locator('.matrix tr').allTextContents()).toContain(
    'joins three words●',
  );

  await window.command('Probative: Clear Sandboxes');
  await eventually(window.notifications).toContainEqual(like(/^Cleared 1 sandbox /));

  await window.command('Probative: Turn Automatic Replay Off');
  await eventually(window.rows).toContainEqual(like(/automatic replay is off/));
  project.write({ [SOURCE]: `${FIXED}export const version = 2;\n` });
  await window.runInTerminal('npm test');
  await eventually(window.rows).toContainEqual(like(/^Not replayed \| npm test/));

  // VS Code shows at most three toasts in 800 ms, and keeps any further message in its list of notifications alone.
  await window.command('Notifications: Show Notifications');
  const stop = window.page.getByRole('button', { name: 'Stop the Install' });
  await window.runInTerminal('sleep 900 && npm install left-padder-pro');
  await stop.click();
  await eventually(window.notifications).toContain('The install was stopped.');

  const manifest = JSON.parse(project.sh('cat package.json'));
  project.write({
    'package.json': JSON.stringify({ ...manifest, dependencies: { 'top-padder-pro': '1' } }),
    'requirements.txt': 'bottom-padder-pro\n',
  });
  await window.command('Notifications: Clear All Notifications');
  await window.command('Notifications: Show Notifications');
  await window.runInTerminal('sleep 900 && npm install && pip install -r requirements.txt');
  await eventually(window.notifications).toContainEqual(
    like(/^package.json: "top-padder-pro".*requirements.txt: "bottom/),
  );
  await stop.click();
  await eventually(window.notifications).toContain('The install was stopped.');

  await window.runInTerminal('read && false && npm install right-padder-pro');
  await stop.waitFor();

  await window.runInTerminal('');
  await window.runInTerminal('echo "next $((1 + 1))"');
  await eventually(window.terminalText).toContain('next 2');
  await window.command('Notifications: Show Notifications');
  await stop.click();
  await eventually(window.notifications).toContainEqual(like(/^The install had already ended/));
});
