import { INTERRUPTED, statusOf } from './endings';
import { continuationsOf, fieldsOf, filesIn, folderOf, sharedAnswer, textOf, textsOf } from './fields';
import type { Action, AfterCommand, HookFormat, Payload } from './format';
import { transcriptEntries } from './transcript';

/** After the output comes an "Exit Code" line, which is left out for 0. */
function endingOf(payload: Payload): Partial<AfterCommand> {
  const response = fieldsOf(payload.tool_response);
  const text = textOf(response.llmContent) ?? '';
  if (fieldsOf(payload.tool_input).is_background === true) return { isRunning: true };
  const stated = [...text.matchAll(/^Exit Code: (\d+)$/gm)].at(-1)?.[1];
  if (stated !== undefined) return { exitCode: statusOf(Number(stated), text) };
  // Without a status, an error is a command that was refused or never finished.
  if (response.error || /^(Signal: [^(]|Command was (automatically )?cancelled)/m.test(text))
    return { exitCode: INTERRUPTED };
  return { exitCode: /^Output: /m.test(text) ? 0 : undefined, output: text.replace(/^Output: /m, '') };
}

function actionOf(payload: Payload): Action | undefined {
  const lines =
    payload.tool_name === 'run_shell_command' ? textsOf(fieldsOf(payload.tool_input).command) : [];
  switch (payload.hook_event_name) {
    case 'BeforeAgent':
      return { kind: 'prompt', text: textOf(payload.prompt) ?? '' };
    case 'BeforeTool':
      return lines.length > 0 ? { kind: 'before-command', lines } : undefined;
    case 'AfterTool':
      if (lines.length > 0) return { kind: 'after-command', lines, ...endingOf(payload) };
      return payload.tool_name === 'replace' || payload.tool_name === 'write_file'
        ? { kind: 'edit', files: filesIn(payload.tool_input) }
        : { kind: 'other' };
    case 'AfterAgent': {
      // The response holds all that was said in the turn. The transcript shows where the final message begins.
      const whole = textOf(payload.prompt_response);
      const last = textOf(transcriptEntries(payload, '"type":"gemini"').at(-1)?.content)?.trim();
      const lastMessage = last && whole?.trimEnd().endsWith(last) ? last : whole;
      return { kind: 'stop', continuations: continuationsOf(payload), lastMessage };
    }
    default:
      return undefined;
  }
}

export const gemini: HookFormat = {
  id: 'gemini',
  read(payload) {
    const action = actionOf(payload);
    return (
      action && {
        action,
        session: textOf(payload.session_id) ?? '',
        cwd: folderOf(payload.cwd, fieldsOf(payload.tool_input).dir_path),
        isHeard: action.kind !== 'before-command' && action.kind !== 'stop',
      }
    );
  },
  write(reply, payload) {
    if (reply.kind === 'tell' || reply.kind === 'notify') return sharedAnswer(reply, payload);
    // It also takes the decision "ask", but without a terminal it then waits for ever.
    return reply.kind === 'ask' ? { systemMessage: reply.text } : { decision: 'deny', reason: reply.text };
  },
  notifiesUser: true,
};
