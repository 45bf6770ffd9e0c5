// Connecting an agent from real VS Code.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch';
import { FIXED, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually } from './workbench';

const editor = sharedEditor();
const like = (pattern: RegExp) => expect.stringMatching(pattern);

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
  await window.promptLink('Connect').click();
  await eventually(window.notifications).toContain('Claude Code is connected.');

  // The agent runs the hook that the editor has just written.
  const settings = JSON.parse(project.sh('cat .claude/settings.json'));
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  const input = JSON.stringify({
    hook_event_name: 'PostToolUse',
    session_id: 'one',
    cwd: project.root,
    tool_name: 'Bash',
    tool_input: { command: 'node --test' },
    tool_response: { stdout: '', stderr: '', interrupted: false },
  });
  execSync(settings.hooks.PostToolUse[0].hooks[0].command, { cwd: project.root, env: editor.env(), input });
  await eventually(window.rows).toContainEqual(like(/^Evidence \| at HEAD · claude · node --test/));
  await eventually(window.rows).toContainEqual(like(/^Agents \| last heard /));
  await window.row('Agents').click();
  await eventually(window.rows).toContain('Codex | not connected');
  await window.row('joins three words').click();
  await eventually(window.gutter).toContainEqual(like(/^evidence: test\('joins three words'/));

  await window.command('Probative: Copy Report');
  await eventually(() => window.page.evaluate(() => navigator.clipboard.readText())).toContain(
    'joins three words',
  );

  project.write({ [SOURCE]: FIXED.replace("'-'", "'+'") });
  const failure = { ...JSON.parse(input), hook_event_name: 'PostToolUseFailure', error: 'Exit code 1' };
  execSync(settings.hooks.PostToolUse[0].hooks[0].command, {
    cwd: project.root,
    env: editor.env(),
    input: JSON.stringify(failure),
  });
  await eventually(window.statusBar).toMatch(/^Failing/);
  await window.command('Probative: Copy Report');
  await eventually(() => window.page.evaluate(() => navigator.clipboard.readText())).toContain(
    'Probative: failed',
  );

  await window.command('Notifications: Show Notifications');
  await eventually(window.notifications).toContainEqual(like(/has no shell integration/));
});
