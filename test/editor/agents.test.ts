// Connecting an agent from real VS Code.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch';
import { FIXED, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually, like } from './workbench';

const editor = sharedEditor();

test('an agent that is found is offered, and its runs are listed with no shell integration', async () => {
  const project = slugProject();
  project.write({ '.vscode/settings.json': '{ "terminal.integrated.shellIntegration.enabled": false }' });
  writeFiles(editor.env().HOME!, { '.claude/history.jsonl': '', '.codex/config.toml': '' });
  const window = await editor.open(project.root);
  await window.ready();
  await window.showSidebar();
  await window.command('Terminal: Create New Terminal');
  await eventually(window.terminalText).toContain('$');
  await window.runInTerminal('echo unseen');

  await window.command('Notifications: Show Notifications');
  await window.page.getByRole('button', { name: 'Connect…' }).click();
  await window.choice('Claude Code').click();
  await window.page.locator('.monaco-diff-editor .view-line', { hasText: 'hooks' }).first().waitFor();
  expect(await window.page.locator('.monaco-dialog-box').innerText()).toMatch(/outside.*sandbox/);
  expect(fs.existsSync(path.join(project.root, '.claude'))).toBe(false);
  await window.page.getByRole('button', { name: 'Read It First' }).click();
  await window.choice('Connect').click();
  await eventually(window.notifications).toContain('Claude Code is connected.');

  // The agent runs the hook that the editor has just written.
  const settings = JSON.parse(project.sh('cat .claude/settings.json'));
  function hook(event: string, payload: object) {
    const input = JSON.stringify({
      hook_event_name: event,
      session_id: 'one',
      cwd: project.root,
      ...payload,
    });
    execSync(settings.hooks[event][0].hooks[0].command, { cwd: project.root, env: editor.env(), input });
  }
  const tests = { tool_name: 'Bash', tool_input: { command: 'node --test' } };
  hook('UserPromptSubmit', { prompt: 'Join every word' });
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  hook('PostToolUse', { ...tests, tool_response: { stdout: '', stderr: '', interrupted: false } });
  hook('Stop', { last_assistant_message: 'Done.' });
  await window.clickRow(/Tasks/);
  await window.clickRow('Join every word');
  await eventually(window.rows).toContain('1 new test fails without the change.');
  await window.clickRow(/Tasks/);
  await eventually(window.rows).toContainEqual(like(/^Evidence \| at .* · claude · node --test/));
  await eventually(window.rows).toContainEqual(like(/^Agents \| last heard /));
  await window.clickRow(/Agents/);
  await eventually(window.rows).toContain('Codex | not connected');
  await window.clickRow('joins three words');
  await eventually(window.gutter).toContainEqual(like(/^evidence: test\('joins three words'/));

  await window.command('Probative: Copy Report');
  await eventually(window.clipboard).toContain('joins three words');

  project.write({ [SOURCE]: FIXED.replace("'-'", "'+'") });
  hook('PostToolUseFailure', { ...tests, error: 'Exit code 1' });
  await eventually(window.statusBar).toMatch(/^Failing/);
  await window.command('Probative: Copy Report');
  await eventually(window.clipboard).toContain('Probative: failed');

  await window.command('Probative: Connect an Agent…');
  await window.choice('Claude Code').click();
  await window.page.getByRole('button', { name: 'Disconnect' }).click();
  await eventually(window.rows).toContain('Claude Code | not connected');

  await window.command('Notifications: Show Notifications');
  await eventually(window.notifications).toContainEqual(like(/has no shell integration/));
});
