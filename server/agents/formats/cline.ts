import { decoded, exitCodeIn, fieldsOf, filesIn, folderOf, listOf, numberOf, textOf } from './fields';
import type { Action, HookFormat, Payload } from './format';

const SHELL_TOOLS = /^(run_commands|execute_command)$/;
const EDIT_TOOLS = /^(editor|apply_patch|write_to_file|replace_in_file)$/;

const quoted = (word: unknown): string => `'${String(word).replaceAll("'", String.raw`'\''`)}'`;

/** `commands` is a list or a single entry, and an entry is a line or a program with its arguments. */
function linesIn(parameters: Payload): string[] {
  const entries = parameters.commands === undefined ? [parameters] : [decoded(parameters.commands)].flat();
  return entries.flatMap((entry) => {
    if (typeof entry === 'string') return entry;
    const { command, cmd, args } = fieldsOf(entry);
    const program = textOf(command, cmd);
    return program ? [program, ...listOf(args).map(quoted)].join(' ') : [];
  });
}

function toolAction(payload: Payload): Action | undefined {
  const use = fieldsOf(payload.hookName === 'PreToolUse' ? payload.preToolUse : payload.postToolUse);
  const tool = textOf(use.toolName) ?? '';
  const lines = SHELL_TOOLS.test(tool) ? linesIn(fieldsOf(use.parameters)) : [];
  if (payload.hookName === 'PreToolUse')
    return lines.length > 0 ? { kind: 'before-command', lines } : undefined;
  if (lines.length === 0)
    return EDIT_TOOLS.test(tool) ? { kind: 'edit', files: filesIn(use.parameters) } : { kind: 'other' };
  // `success` is the tool's, and is true for a command that failed.
  const stated = exitCodeIn(use.result, /^\[Command (?:exited with|completed with exit) code (\d+)\]/);
  const exitCode = lines.length > 1 ? undefined : (stated ?? (use.success === false ? 1 : undefined));
  return { kind: 'after-command', lines, exitCode, duration: numberOf(use.executionTimeMs) };
}

function actionOf(payload: Payload): Action | undefined {
  switch (payload.hookName) {
    case 'TaskStart':
    case 'UserPromptSubmit':
      return { kind: 'prompt', text: textOf(fieldsOf(payload.userPromptSubmit).prompt) ?? '' };
    case 'PreToolUse':
    case 'PostToolUse':
      return toolAction(payload);
    case 'TaskComplete': {
      const { result } = fieldsOf(fieldsOf(payload.taskComplete).taskMetadata);
      return { kind: 'stop', continuations: 0, lastMessage: textOf(result) };
    }
    default:
      return undefined;
  }
}

export const cline: HookFormat = {
  id: 'cline',
  read(payload) {
    const action = actionOf(payload);
    return (
      action && {
        action,
        session: textOf(payload.taskId) ?? '',
        cwd: folderOf(textOf(...listOf(payload.workspaceRoots))),
        isHeard: action.kind !== 'prompt' && action.kind !== 'stop',
      }
    );
  },
  write: ({ kind, text }) =>
    kind === 'deny' || kind === 'hold'
      ? { cancel: true, errorMessage: text, contextModification: text }
      : { cancel: false, contextModification: text },
  silence: { cancel: false },
  ignoresHold: true,
};
