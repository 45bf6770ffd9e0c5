import { endingFrom, INTERRUPTED, statusOf } from './endings';
import { fieldsOf, filesIn, folderOf, listOf, numberOf, textOf, textsOf } from './fields';
import type { Action, HookFormat, Payload } from './format';
import { transcriptEntries } from './transcript';

/** Cursor saves its shell's state after each command, and restores it for the next. */
const lastingShell = 'main';

function failureStatus(payload: Payload): number | undefined {
  const isInterrupted = payload.is_interrupt === true || payload.failure_type === 'timeout';
  return isInterrupted ? INTERRUPTED : statusOf(1, textOf(payload.error_message));
}

function actionOf(payload: Payload): Action | undefined {
  const lines = payload.tool_name === 'Shell' ? textsOf(fieldsOf(payload.tool_input).command) : [];
  const duration = numberOf(payload.duration);
  switch (payload.hook_event_name) {
    case 'beforeSubmitPrompt':
      return { kind: 'prompt', text: textOf(payload.prompt) ?? '' };
    case 'beforeShellExecution':
      return { kind: 'before-command', lines: textsOf(payload.command) };
    case 'preToolUse':
      return lines.length > 0 ? { kind: 'before-command', lines } : undefined;
    case 'postToolUse': {
      const result = fieldsOf(payload.tool_output);
      const text = textsOf(result.output, result.stdout, result.stderr).join('\n');
      const ending = endingFrom(numberOf(result.exitCode), text || textOf(payload.tool_output));
      if (lines.length > 0) return { kind: 'after-command', lines, ...ending, duration, lastingShell };
      return /^(Write|Edit|StrReplace)$/.test(textOf(payload.tool_name) ?? '')
        ? { kind: 'edit', files: filesIn(payload.tool_input) }
        : { kind: 'other' };
    }
    case 'postToolUseFailure':
      return lines.length > 0 && payload.failure_type !== 'permission_denied'
        ? { kind: 'after-command', lines, exitCode: failureStatus(payload), duration, lastingShell }
        : undefined;
    case 'afterFileEdit':
      return { kind: 'edit', files: filesIn(payload) };
    case 'stop':
      return payload.status === 'aborted' || payload.status === 'error'
        ? undefined
        : { kind: 'stop', continuations: numberOf(payload.loop_count) ?? 0 };
    default:
      return undefined;
  }
}

export const cursor: HookFormat = {
  id: 'cursor',
  read(payload) {
    const action = actionOf(payload);
    const input = fieldsOf(payload.tool_input);
    // On Windows a root comes as a URI's path, with a slash before the drive.
    const root = textOf(...listOf(payload.workspace_roots))?.replace(/^\/(?=[a-z]:)/i, '');
    return (
      action && {
        action,
        session: textOf(payload.conversation_id, payload.session_id) ?? '',
        cwd: folderOf(root, payload.cwd, textOf(input.working_directory, input.cwd)),
        isHeard: payload.hook_event_name === 'postToolUse',
      }
    );
  },
  lastMessageOf(payload) {
    const { content } = fieldsOf(transcriptEntries(payload, '"role":"assistant"').at(-1)?.message);
    return textsOf(...listOf(content).map((part) => fieldsOf(part).text)).join('\n') || undefined;
  },
  // Cursor takes an empty output for invalid JSON, and blocks the command. An empty object leaves the decision to it.
  silence: {},
  write({ kind, text }) {
    if (kind === 'hold') return { followup_message: text };
    if (kind === 'tell') return { additional_context: text };
    return { permission: kind, user_message: text, agent_message: text };
  },
};
