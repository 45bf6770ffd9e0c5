import path from 'node:path';
import type { Payload, Reply } from './format';

/** Some agents send an object as a string of JSON. Any other value is given back as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

export function fieldsOf(value: unknown): Payload {
  const fields = decoded(value);
  return typeof fields === 'object' && fields !== null ? (fields as Payload) : {};
}

export function listOf(value: unknown): unknown[] {
  const list = decoded(value);
  return Array.isArray(list) ? list : [];
}

export const textsOf = (...values: unknown[]): string[] =>
  values.filter((value): value is string => typeof value === 'string' && value !== '');

/** The first that is a text. */
export const textOf = (...values: unknown[]): string | undefined => textsOf(...values)[0];

export const numberOf = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isFinite(value) ? value : undefined;

/** Each folder is taken from the one before, and the first from the hook's own. */
export const folderOf = (...folders: unknown[]): string => path.resolve(...textsOf(...folders));

export function exitCodeIn(text: unknown, pattern: RegExp): number | undefined {
  const digits = pattern.exec(textOf(text) ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** The files that an edit tool's input names, under any of the agents' names for them, or in a patch. */
export function filesIn(input: unknown): string[] {
  const fields = fieldsOf(input);
  const patch = textOf(fields.command, fields.input, fields.patch, input) ?? '';
  const patched = [...patch.matchAll(/^\*\*\* (?:Add File|Update File|Move to): (.+)$/gm)];
  const named = textsOf(
    fields.file_path,
    fields.filePath,
    fields.path,
    ...listOf(fields.files),
    ...listOf(fields.replacements).map((each) => fieldsOf(each).filePath),
    ...patched.map(([, file]) => file?.trim()),
  );
  return [...new Set(named)];
}

export const continuationsOf = (payload: Payload): number =>
  payload.stop_hook_active === true ? Number.MAX_SAFE_INTEGER : 0;

/** The answers that Claude Code defined, and that other agents have taken over in part. */
export function sharedAnswer({ kind, text }: Reply, { hook_event_name: hookEventName }: Payload): object {
  if (kind === 'notify') return { systemMessage: text };
  if (kind === 'hold') return { decision: 'block', reason: text };
  if (kind === 'tell') return { hookSpecificOutput: { hookEventName, additionalContext: text } };
  // The reason for an `ask` is shown to the user alone, so the model gets it as context.
  const context = kind === 'ask' ? { additionalContext: text } : {};
  return {
    hookSpecificOutput: {
      hookEventName,
      permissionDecision: kind,
      permissionDecisionReason: text,
      ...context,
    },
  };
}
