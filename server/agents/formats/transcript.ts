import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { fieldsOf, textOf } from './fields';
import type { Payload } from './format';

const TAIL = 2 ** 20;

function tailOf(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.alloc(TAIL);
    const start = Math.max(0, fstatSync(descriptor).size - bytes.length);
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** The last entries of the agent's own log that hold a text. No agent promises that the log, or its format, will last. */
export function transcriptEntries(payload: Payload, holding: string): Payload[] {
  try {
    return tailOf(textOf(payload.transcript_path) ?? '')
      .split('\n')
      .filter((line) => line.includes(holding))
      .map(fieldsOf);
  } catch {
    return [];
  }
}
