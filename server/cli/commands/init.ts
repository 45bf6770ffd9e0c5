import { realpathSync } from 'node:fs';
import { createTwoFilesPatch } from 'diff';
import { applyConnection, planConnection, type FileEdit } from '../../agents/connect';
import { AGENT_IDS } from '../../agents/formats';
import { UserError } from '../../platform/errors';
import { relativeInside } from '../../platform/paths';
import { plainText } from '../../platform/text';
import { findRepository } from '../../project/repository';
import { EXIT, readArguments } from '../command';

export const help = `Usage: probative init AGENT [--dry-run] [--undo]

Adds Probative's hooks to an agent's settings in this project, and shows the change. Other settings stay as
they are, and it is safe to repeat. Replays run outside the agent's own sandbox.

  --dry-run   Show the change without making it.
  --undo      Take the hooks out again.

AGENT is one of: ${AGENT_IDS.join(', ')}.`;

function diffOf({ file, before, after }: FileEdit, root: string): string {
  const name = relativeInside(root, file) ?? file;
  const nameIf = (text: string | undefined): string => (text === undefined ? '/dev/null' : name);
  const patch = createTwoFilesPatch(nameIf(before), nameIf(after), before ?? '', after ?? '', '', '', {
    context: 1,
  });
  return plainText(patch.slice(patch.indexOf('--- ')));
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, {
    'dry-run': { type: 'boolean' },
    undo: { type: 'boolean' },
  });
  const [agent, ...others] = [...positionals, ...rest];
  if (agent === undefined || others.length > 0)
    throw new UserError(`Name one agent: ${AGENT_IDS.join(', ')}.`);
  const root = (await findRepository('.'))?.root ?? realpathSync.native('.');
  const plan = planConnection({ agent, root, action: values.undo ? 'disconnect' : 'connect' });
  if (!values['dry-run']) applyConnection(plan);

  const done = values.undo
    ? `Disconnected ${agent}.`
    : `Connected ${agent}. To undo it: probative init ${agent} --undo`;
  const unchanged = `${agent} is ${values.undo ? 'not' : 'already'} connected; nothing to change.`;
  const conclusion =
    plan.edits.length === 0
      ? unchanged
      : values['dry-run']
        ? 'This was a dry run; nothing was changed.'
        : done;
  const lines = [...plan.edits.map((edit) => diffOf(edit, root)), ...plan.notes, conclusion];
  process.stdout.write(`${lines.join('\n')}\n`);
  return EXIT.ok;
}
