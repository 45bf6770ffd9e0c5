import { realpathSync } from 'node:fs';
import { createTwoFilesPatch } from 'diff';
import { applyConnection, planConnection } from '../../agents/connect';
import type { FileEdit } from '../../agents/connect/file-edits';
import { surveyAgents } from '../../agents/connect/survey';
import { AGENT_IDS } from '../../agents/formats';
import { UserError } from '../../platform/errors';
import { relativeInside } from '../../platform/paths';
import { plainText } from '../../platform/text';
import { findRepository } from '../../project/repository';
import { EXIT, readArguments } from '../command';

export const help = `Usage: probative init [AGENT] [--user] [--dry-run] [--undo]

Adds Probative's hooks to an agent's settings in this project, and names the files that it changes. Other
settings stay as they are, and it is safe to repeat. Replays run outside the agent's own sandbox.

  --user      Use your own settings, which connects every project.
  --dry-run   Show the change without making it.
  --undo      Take the hooks out again.

AGENT is one of: ${AGENT_IDS.join(', ')}. Without one, it is each agent on this machine.`;

function diffOf({ file, before, after }: FileEdit, root: string): string {
  const name = relativeInside(root, file) ?? file;
  const nameIf = (text: string | undefined): string => (text === undefined ? '/dev/null' : name);
  const patch = createTwoFilesPatch(nameIf(before), nameIf(after), before ?? '', after ?? '', '', '', {
    context: 1,
  });
  return plainText(patch.slice(patch.indexOf('--- ')));
}

function agentsHere(root: string, { user, undo }: { user?: boolean; undo?: boolean }): string[] {
  const agents = surveyAgents(root).filter((each) =>
    undo ? each[user ? 'everywhere' : 'connected'] : each.found,
  );
  if (agents.length === 0 && !undo)
    throw new UserError(`No agent was found on this machine. Name one: ${AGENT_IDS.join(', ')}.`);
  return agents.map(({ id }) => id);
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, {
    user: { type: 'boolean' },
    'dry-run': { type: 'boolean' },
    undo: { type: 'boolean' },
  });
  const named = [...positionals, ...rest];
  if (named.length > 1) throw new UserError(`Name one agent: ${AGENT_IDS.join(', ')}.`);
  const root = (await findRepository('.'))?.root ?? realpathSync.native('.');
  const agents = named.length > 0 ? named : agentsHere(root, values);
  const [action, scope] = [values.undo ? 'disconnect' : 'connect', values.user ? 'user' : 'project'] as const;
  const plans = agents.map((agent) => planConnection({ agent, root, action, scope }));
  // Each plan has the launcher, which stays last.
  const edits = plans
    .flatMap((plan) => plan.edits)
    .filter((edit, at, all) => all.findLastIndex(({ file }) => file === edit.file) === at);
  if (!values['dry-run']) applyConnection({ edits, records: plans.flatMap(({ records }) => records) });

  const names = agents.join(', ');
  const undo = ['probative init', ...named, ...(values.user ? ['--user'] : []), '--undo'].join(' ');
  const done = values.undo
    ? `Disconnected ${names}.`
    : `Connected ${names}${values.user ? ' in every project' : ''}. To undo it: ${undo}`;
  const state = `${agents.length > 1 ? 'are' : 'is'} ${values.undo ? 'not' : 'already'} connected`;
  const unchanged = `${agents.length > 0 ? `${names} ${state}` : 'No agent is connected'}; nothing to change.`;
  const changed = values['dry-run'] ? 'This is a dry run. It would change:' : `${done}\nChanged files:`;
  const conclusion = edits.length === 0 ? unchanged : changed;
  const changes = edits.map((edit) =>
    values['dry-run'] ? diffOf(edit, root) : `  ${relativeInside(root, edit.file) ?? edit.file}`,
  );
  const lines = [conclusion, ...changes, ...new Set(plans.flatMap(({ notes }) => notes))];
  process.stdout.write(`${lines.join('\n')}\n`);
  return EXIT.ok;
}
