import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { readSharedShape } from './claude';
import { fieldsOf, sharedAnswer, textOf } from './fields';
import type { HookFormat, Payload } from './format';

const TRANSCRIPT_TAIL = 2 ** 20;

function tailOf(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.alloc(TRANSCRIPT_TAIL);
    const start = Math.max(0, fstatSync(descriptor).size - bytes.length);
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** The payload drops the command's `workdir`. The transcript has it, in a format that is not promised to last. */
function directoryOf(payload: Payload): string | undefined {
  const [transcript, id] = [textOf(payload.transcript_path), textOf(payload.tool_use_id)];
  if (!transcript || !id) return undefined;
  try {
    const items = tailOf(transcript)
      .split('\n')
      .filter((line) => line.includes(id))
      .map((line) => fieldsOf(fieldsOf(line).payload));
    const call = items.find((item) => item.type === 'function_call' && item.call_id === id);
    return textOf(fieldsOf(call?.arguments).workdir);
  } catch {
    return undefined;
  }
}

// PostToolUse fires on failure too, without an exit status, so the replay's control run decides.
const DIALECT = { shellTools: /^Bash$/, editTools: /^apply_patch$/, endingOf: () => ({}) };

export const codex: HookFormat = {
  id: 'codex',
  read(payload) {
    const call = readSharedShape(payload, DIALECT);
    return call && { ...call, isHeard: call.action.kind !== 'stop' };
  },
  // Codex rejects "ask", and any key that its schemas don't name.
  write: (reply, payload) => sharedAnswer(reply.kind === 'ask' ? { ...reply, kind: 'tell' } : reply, payload),
  directoryOf,
};
