// Whether each agent on this machine reaches Probative.
import { spawnSync } from 'node:child_process';
import { planConnection } from '../../agents/connect';
import { launcherPath, thisHost } from '../../agents/connect/launcher-script';
import { surveyAgents } from '../../agents/connect/survey';
import { ageOf } from '../../checks/listing';
import { findShell } from '../../platform/process';
import type { Repository } from '../../project/repository';
import type { Diagnosis } from './diagnosis';

const topic = 'hooks';

function launcherWorks(launcher: string): boolean {
  return /^\d+\.\d+/.test(
    spawnSync(findShell(), ['-c', '"$0" --version', launcher], { encoding: 'utf8' }).stdout ?? '',
  );
}

export function diagnoseHooks(repository: Repository): Diagnosis[] {
  const agents = surveyAgents(repository).filter(
    ({ found, connected, everywhere, heardAt }) => found || connected || everywhere || heardAt,
  );
  if (agents.length === 0) return [{ topic, state: 'ok', text: 'No agent was found on this machine.' }];
  const launcher = launcherPath(thisHost());
  const isLaunched =
    agents.some(({ connected, everywhere }) => connected || everywhere) && launcherWorks(launcher);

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
    if (!isLaunched)
      return {
        topic,
        state: 'fault',
        text: `${label}'s hooks start ${launcher}, which leads to no Probative.`,
        remedy,
      };
    const { edits, notes } = planConnection({
      agent: id,
      root: repository.root,
      action: 'connect',
      scope: connected ? 'project' : 'user',
    });
    if (edits.some(({ file }) => file !== launcher))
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
