import { waitUntil } from '../hooks/deadline';
import { readSharedShape } from './claude';
import { INTERRUPTED, statusOf } from './endings';
import { exitCodeIn, fieldsOf, sharedAnswer, textOf } from './fields';
import type { AfterCommand, HookFormat, Payload } from './format';
import { transcriptEntries } from './transcript';

/** Both hand control back after a while, and the command goes on. The CLI says so last, and VS Code first. */
const STILL_RUNNING = /<[^<>]*\bstill running\b[^<>]*>\s*$|^Note: .*\bmoved to the background\b/;

/** The CLI ends its text with the status. VS Code names one only on failure, and not always. */
function endingOf(payload: Payload): Partial<AfterCommand> {
  const input = fieldsOf(payload.tool_input);
  const text = textOf(
    fieldsOf(payload.tool_result).text_result_for_llm,
    payload.tool_response,
    payload.error,
  );
  const exitCode = exitCodeIn(text, /(?:with exit code|Command exited with code) (\d+)>?\s*$/);
  const isRunning =
    input.isBackground === true ||
    input.mode === 'async' ||
    (exitCode === undefined && STILL_RUNNING.test(text ?? ''));
  const stated = payload.hook_event_name === 'PostToolUseFailure' ? (exitCode ?? INTERRUPTED) : exitCode;
  // VS Code opens a new terminal for each command in the background. The CLI names the shell that it used.
  const shell = textOf(
    input.shellId,
    input.sessionId,
    /<[^<>]*\bshellId: ([\w-]+)[^<>]*>\s*$/.exec(text ?? '')?.[1],
  );
  return {
    exitCode: payload.is_interrupt === true ? INTERRUPTED : statusOf(stated, text),
    output: text,
    isRunning,
    lastingShell: shell ?? (isRunning ? undefined : 'main'),
  };
}

/** Milliseconds. The CLI writes its transcript in batches, so at the stop the last turn may still be missing. */
const TRANSCRIPT_LAG = 3000;

/** The stop of VS Code gives no reason. */
const isStopOfCli = (payload: Payload): boolean => 'stop_reason' in payload;

async function lastMessageOf(payload: Payload): Promise<string | undefined> {
  const holdsThisStop = (): boolean =>
    transcriptEntries(payload, '"hookType":"agentStop"').some(
      ({ type, timestamp }) => type === 'hook.start' && String(timestamp) >= String(payload.timestamp),
    );
  if (isStopOfCli(payload) && payload.transcript_path) await waitUntil(holdsThisStop, TRANSCRIPT_LAG);
  return textOf(fieldsOf(transcriptEntries(payload, '"type":"assistant.message"').at(-1)?.data).content);
}

const DIALECT = {
  shellTools: /^(run_in_terminal|bash|powershell|Bash)$/,
  editTools:
    /^(create_file|(multi_)?replace_string_in_file|insert_edit_into_file|editFiles|apply_patch|create|edit|str_replace_editor|Write|Edit)$/,
  endingOf,
};

/** One hook file serves VS Code and the CLI. VS Code reads answers inside `hookSpecificOutput`, the CLI at the top. */
export const copilot: HookFormat = {
  id: 'copilot',
  read: (payload) => readSharedShape(payload, DIALECT),
  lastMessageOf,
  notifiesUser: true,
  // The CLI shows progress lines in its timeline. VS Code reads all output as one object.
  prefaceOf: ({ kind, text }, payload) =>
    kind === 'notify' && isStopOfCli(payload) ? [{ type: 'progress', message: text }] : [],
  write(reply, payload) {
    if (reply.kind === 'notify') return sharedAnswer(reply, payload);
    const { hookSpecificOutput, ...top } = fieldsOf(sharedAnswer(reply, payload));
    const { hookEventName = payload.hook_event_name, ...inner } = fieldsOf(hookSpecificOutput);
    return { ...top, ...inner, hookSpecificOutput: { hookEventName, ...top, ...inner } };
  },
};
