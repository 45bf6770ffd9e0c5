// Whether each agent on this machine reaches Probative.
import { spawnSync } from 'node:child_process';
import { SYSTEM } from '../../platform/system';
import { ECHO_FIELD } from '../../agents/call';
import { commandIn, hookFiles, planConnection } from '../../agents/connect';
import { launcherPath, thisHost } from '../../platform/launcher-script';
import { hookCommand } from '../../agents/connect/hook-command';
import { surveyAgents } from '../../agents/connect/survey';
import { ageOf } from '../../checks/listing';
import type { Repository } from '../../project/repository';
import type { Diagnosis } from './diagnosis';

const topic = 'hooks';

/** Sends a payload through the line that stands in the agent's settings. Returns what came back, if that is wrong. */
function wrongAnswerOf(command: string, shell: string | true): string | undefined {
  const input = JSON.stringify({ [ECHO_FIELD]: 'Grüße' });
  const { stdout, stderr, error } = spawnSync(command, {
    shell,
    input,
    encoding: 'utf8',
    timeout: 30_000,
  });
  if (error) return error.message;
  return stdout.trim() === input ? undefined : stderr.trim() || stdout.trim() || 'There was no output.';
}

export function diagnoseHooks(repository: Repository): Diagnosis[] {
  const agents = surveyAgents(repository).filter(
    ({ found, connected, everywhere, heardAt }) => found || connected || everywhere || heardAt,
  );
  if (agents.length === 0) return [{ topic, state: 'ok', text: 'No agent was found on this machine.' }];
  const host = thisHost();

  return agents.map(({ id, label, connected, everywhere, heardAt }): Diagnosis => {
    const heard = heardAt && `was last heard from ${ageOf(Date.now() - heardAt)}`;
    const remedy = `Run: probative init ${id}${everywhere && !connected ? ' --user' : ''}`;
    if (!connected && !everywhere)
      return heard
        ? {
            topic,
            state: 'ok',
            text: `${label} ${heard}. It has no hook in its settings, so it needs the plugin.`,
          }
        : {
            topic,
            state: 'warning',
            text: `${label} is not connected, unless by a plugin that has not run here yet.`,
            remedy,
          };
    const files = hookFiles(id, repository.root, host)[connected ? 'project' : 'user'];
    const written = (key: 'command' | 'powershell'): string | undefined =>
      files.map((file) => commandIn(id, file, key)).find(Boolean);
    const forPowerShell = SYSTEM.isWindows ? written('powershell') : undefined;
    const command =
      forPowerShell ?? written('command') ?? hookCommand(id, host, connected ? undefined : 'user').own;
    const wrong = wrongAnswerOf(command, forPowerShell ? 'powershell' : true);
    if (wrong)
      return { topic, state: 'fault', text: `${label}'s hook (${command}) did not answer. ${wrong}`, remedy };
    const { edits, notes } = planConnection({
      agent: id,
      root: repository.root,
      action: 'connect',
      scope: connected ? 'project' : 'user',
    });
    if (edits.some(({ file }) => file !== launcherPath(host)))
      return { topic, state: 'warning', text: `${label}'s hooks are incomplete or out of date.`, remedy };
    const where = connected ? 'in this project' : 'in every project';
    return heard
      ? { topic, state: 'ok', text: `${label} is connected ${where}, and ${heard}.` }
      : {
          topic,
          state: 'warning',
          text: `${label} is connected ${where}, but has not been heard from here.`,
          remedy: notes[1] ?? 'Start a new session.',
        };
  });
}
