// A scripted agent that calls its hooks as Claude Code does. It runs each argument as a shell line.
import { execSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { hooks } = JSON.parse(readFileSync('.claude/settings.json', 'utf8'));

function callHook(event, command, error) {
  const input = JSON.stringify({
    hook_event_name: event,
    session_id: 'scripted',
    cwd: process.cwd(),
    tool_name: 'Bash',
    tool_input: { command },
    error,
  });
  process.stdout.write(execSync(hooks[event][0].hooks[0].command, { input }));
}

for (const command of process.argv.slice(2)) {
  callHook('PreToolUse', command);
  const { status } = spawnSync(command, { shell: true });
  if (status === 0) callHook('PostToolUse', command);
  else callHook('PostToolUseFailure', command, `Exit code ${status}`);
}
