import path from 'node:path';
import { readSharedShape } from './claude';
import { endingFrom } from './endings';
import { fieldsOf, sharedAnswer, textOf } from './fields';
import type { HookFormat, Payload } from './format';
import { transcriptEntries } from './transcript';

/** Codex puts a command's `workdir` into `cwd`. Older versions drop it, and only their transcript has it. */
function directoryOf(payload: Payload): string | undefined {
  const id = textOf(payload.tool_use_id);
  const call = (id ? transcriptEntries(payload, id) : [])
    .map((entry) => fieldsOf(entry.payload))
    .find((item) => item.type === 'function_call' && item.call_id === id);
  const workdir = textOf(fieldsOf(call?.arguments).workdir);
  return workdir && path.isAbsolute(workdir) ? workdir : undefined;
}

// PostToolUse fires on failure too, without an exit status, so the replay's control run decides.
const DIALECT = {
  shellTools: /^Bash$/,
  editTools: /^apply_patch$/,
  endingOf: (payload: Payload) => endingFrom(undefined, textOf(payload.tool_response)),
};

export const codex: HookFormat = {
  id: 'codex',
  read(payload) {
    const call = readSharedShape(payload, DIALECT);
    return call && { ...call, isHeard: call.action.kind !== 'stop' };
  },
  // Codex rejects "ask", and any key that its schemas don't name.
  write: (reply, payload) => sharedAnswer(reply.kind === 'ask' ? { ...reply, kind: 'tell' } : reply, payload),
  directoryOf,
  notifiesUser: true,
};
