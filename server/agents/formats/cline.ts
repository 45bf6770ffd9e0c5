import { endingFrom } from './endings';
import {
  decoded,
  exitCodeIn,
  fieldsOf,
  filesIn,
  folderOf,
  listOf,
  numberOf,
  textOf,
  textsOf,
} from './fields';
import type { Action, HookFormat, Payload } from './format';

const SHELL_TOOLS = /^(run_commands|execute_command)$/;
const EDIT_TOOLS = /^(editor|apply_patch|write_to_file|replace_in_file)$/;

/** The CLI runs the same scripts as the extension, but calls the events otherwise. */
const CLI_EVENTS: Record<string, string> = {
  agent_start: 'TaskStart',
  prompt_submit: 'UserPromptSubmit',
  tool_call: 'PreToolUse',
  tool_result: 'PostToolUse',
  agent_end: 'TaskComplete',
};

const eventOf = ({ hookName }: Payload): unknown => CLI_EVENTS[String(hookName)] ?? hookName;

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

/** The tool's own `success` is true for a command that failed. The CLI lists each command with one of its own. */
function exitCodeOf(use: Payload): number | undefined {
  const own = fieldsOf(listOf(use.result)[0]);
  const stated = exitCodeIn(
    own.result ?? use.result,
    /^\[Command (?:exited with|completed with exit) code (\d+)\]/,
  );
  return (
    stated ?? (use.success === false || own.success === false ? 1 : own.success === true ? 0 : undefined)
  );
}

function toolAction(payload: Payload): Action | undefined {
  const use = fieldsOf(eventOf(payload) === 'PreToolUse' ? payload.preToolUse : payload.postToolUse);
  const tool = textOf(use.toolName) ?? '';
  const lines = SHELL_TOOLS.test(tool) ? linesIn(fieldsOf(use.parameters)) : [];
  if (eventOf(payload) === 'PreToolUse')
    return lines.length > 0 ? { kind: 'before-command', lines } : { kind: 'other' };
  if (lines.length === 0)
    return EDIT_TOOLS.test(tool) ? { kind: 'edit', files: filesIn(use.parameters) } : { kind: 'other' };
  const results = listOf(use.result).map(fieldsOf);
  const text =
    results.flatMap(({ result, error }) => textsOf(result, error)).join('\n') || textOf(use.result);
  return {
    kind: 'after-command',
    lines,
    ...endingFrom(lines.length > 1 ? undefined : exitCodeOf(use), text),
    duration: numberOf(use.executionTimeMs),
    // The extension reuses a terminal. The CLI starts a process for each command.
    lastingShell: eventOf(payload) === payload.hookName ? 'main' : undefined,
  };
}

function actionOf(payload: Payload): Action | undefined {
  switch (eventOf(payload)) {
    case 'TaskStart':
    case 'UserPromptSubmit':
      return { kind: 'prompt', text: textOf(fieldsOf(payload.userPromptSubmit).prompt) ?? '' };
    case 'PreToolUse':
    case 'PostToolUse':
      return toolAction(payload);
    case 'TaskComplete': {
      const { result } = fieldsOf(fieldsOf(payload.taskComplete).taskMetadata);
      return {
        kind: 'stop',
        continuations: 0,
        lastMessage: textOf(result, fieldsOf(payload.turn).outputText),
      };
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
  outrunsPrompt: true,
};
