import { INTERRUPTED, statusOf } from './endings';
import {
  continuationsOf,
  exitCodeIn,
  fieldsOf,
  filesIn,
  folderOf,
  listOf,
  numberOf,
  sharedAnswer,
  textOf,
  textsOf,
} from './fields';
import type { Action, AfterCommand, HookCall, HookFormat, Notice, Payload } from './format';

type Ending = Omit<AfterCommand, 'kind' | 'lines'>;

/** What differs among the agents that took over Claude Code's events. */
interface Dialect {
  shellTools: RegExp;
  editTools: RegExp;
  endingOf(payload: Payload): Ending;
}

function noticeIn(prompt: string): Notice | undefined {
  if (!/^\s*<task-notification>/.test(prompt)) return undefined;
  const ended = prompt.split('<task-notification>').flatMap((notice) => {
    const backgroundId = /<task-id>(.+?)<\/task-id>/.exec(notice)?.[1];
    const isStopped = /<status>(killed|stopped)<\/status>/.test(notice);
    const exitCode = isStopped ? INTERRUPTED : exitCodeIn(notice, /exit code (\d+)\)?<\/summary>/);
    return backgroundId ? { backgroundId, exitCode } : [];
  });
  return { kind: 'notice', ended };
}

/** The agent has itself ended a command in the background. */
function stoppedBy(input: Payload): Notice {
  const ids = textsOf(input.task_id, input.shell_id);
  return { kind: 'notice', ended: ids.map((backgroundId) => ({ backgroundId, exitCode: INTERRUPTED })) };
}

/** The agent has only paused, and will be woken. A shell in the background may be a server that never ends. */
function waitsForSubagent(payload: Payload): boolean {
  return listOf(payload.background_tasks)
    .map(fieldsOf)
    .some(({ type, status }) => status === 'running' && /agent|workflow|teammate/.test(String(type)));
}

function actionOf(payload: Payload, dialect: Dialect): Action | undefined {
  const tool = textOf(payload.tool_name) ?? '';
  const lines = dialect.shellTools.test(tool) ? textsOf(fieldsOf(payload.tool_input).command) : [];
  switch (payload.hook_event_name) {
    case 'UserPromptSubmit': {
      const text = textOf(payload.prompt) ?? '';
      return noticeIn(text) ?? { kind: 'prompt', text };
    }
    case 'PreToolUse':
      return lines.length > 0 ? { kind: 'before-command', lines } : undefined;
    case 'PostToolUse':
    case 'PostToolUseFailure':
      if (lines.length > 0) return { kind: 'after-command', lines, ...dialect.endingOf(payload) };
      if (/^(TaskStop|KillShell|KillBash)$/.test(tool)) return stoppedBy(fieldsOf(payload.tool_input));
      return dialect.editTools.test(tool) && payload.hook_event_name === 'PostToolUse'
        ? { kind: 'edit', files: filesIn(payload.tool_input) }
        : { kind: 'other' };
    case 'Stop':
      if (waitsForSubagent(payload)) return undefined;
      return {
        kind: 'stop',
        continuations: continuationsOf(payload),
        lastMessage: textOf(payload.last_assistant_message),
      };
    default:
      return undefined;
  }
}

/** Reads a call in Claude Code's shape. Its words are heard after a tool, whatever the dialect. */
export function readSharedShape(payload: Payload, dialect: Dialect): HookCall | undefined {
  const action = actionOf(payload, dialect);
  return (
    action && {
      action,
      session: textOf(payload.session_id, payload.sessionId) ?? '',
      cwd: folderOf(payload.cwd),
      isHeard: payload.hook_event_name === 'PostToolUse',
    }
  );
}

// Which event fires is the only sign of success.
function endingOf(payload: Payload): Ending {
  const response = fieldsOf(payload.tool_response);
  const duration = numberOf(payload.duration_ms);
  if (response.backgroundTaskId || fieldsOf(payload.tool_input).run_in_background === true)
    return { isRunning: true, backgroundId: textOf(response.backgroundTaskId) };
  if (payload.is_interrupt === true || response.interrupted === true)
    return { exitCode: INTERRUPTED, duration };
  if (payload.hook_event_name === 'PostToolUseFailure') {
    // A failure without a status is a command that was refused or never finished.
    const stated = exitCodeIn(payload.error, /^Exit code (\d+)/) ?? INTERRUPTED;
    return { exitCode: statusOf(stated, textOf(payload.error)), duration };
  }
  // Status 1 of a final grep, diff or test is reported as a success, with an interpretation.
  const output = textsOf(response.stdout, response.stderr).join('\n') || undefined;
  return { exitCode: response.returnCodeInterpretation ? undefined : 0, duration, output };
}

const DIALECT = { shellTools: /^(Bash|PowerShell)$/, editTools: /^(Edit|MultiEdit|Write)$/, endingOf };

export const claude: HookFormat = {
  id: 'claude',
  read(payload) {
    const call = readSharedShape(payload, DIALECT);
    return call && { ...call, isHeard: call.action.kind !== 'stop' };
  },
  write: sharedAnswer,
  notifiesUser: true,
};
