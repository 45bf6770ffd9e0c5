// OpenCode has plugins in place of hooks. These are the calls that ours makes (connect/opencode-plugin.ts).
import { INTERRUPTED } from './endings';
import { fieldsOf, filesIn, folderOf, numberOf, textOf, textsOf } from './fields';
import type { Action, HookFormat, Payload } from './format';

const EDIT_TOOLS = /^(edit|multiedit|write|patch|apply_patch)$/;

function actionOf({ event, tool, args, text, exit }: Payload): Action | undefined {
  const input = fieldsOf(args);
  const lines = tool === 'bash' ? textsOf(input.command) : [];
  switch (event) {
    case 'prompt':
      return { kind: 'prompt', text: textOf(text) ?? '' };
    case 'before':
      return lines.length > 0 ? { kind: 'before-command', lines } : undefined;
    case 'after':
      // The status is null for a command that the user or the time limit has ended.
      if (lines.length > 0)
        return {
          kind: 'after-command',
          lines,
          exitCode: exit === null ? INTERRUPTED : numberOf(exit),
          output: textOf(text),
        };
      return EDIT_TOOLS.test(String(tool))
        ? { kind: 'edit', files: filesIn({ ...input, patch: input.patchText }) }
        : { kind: 'other' };
    case 'idle':
      return { kind: 'stop', continuations: 0, lastMessage: textOf(text) };
    default:
      return undefined;
  }
}

export const opencode: HookFormat = {
  id: 'opencode',
  read(payload) {
    const action = actionOf(payload);
    return (
      action && {
        action,
        session: textOf(payload.session) ?? '',
        cwd: folderOf(payload.directory, fieldsOf(payload.args).workdir),
        isHeard: payload.event === 'after',
      }
    );
  },
  write: ({ kind, text }) => ({ [kind]: text }),
  notifiesUser: true,
};
