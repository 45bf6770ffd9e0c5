// TOML as plain values, for a file that is edited and written back. `toml.ts` gives positions instead.
import { parse } from 'smol-toml';

export type TomlTable = Record<string, unknown>;

const isTable = (value: unknown): value is TomlTable =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Nothing when the text is not TOML. */
export function tomlOf(text: string | undefined = ''): TomlTable | undefined {
  try {
    return structuredClone(parse(text, { integersAsBigInt: true }));
  } catch {
    return undefined;
  }
}

export function valueAt(table: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => (isTable(value) ? value[key] : undefined), table);
}

/** A table that loses its last key goes with it. */
export function withValue(table: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const entries = Object.entries({
    ...(table as TomlTable),
    [key]: withValue(valueAt(table, [key]), rest, value),
  });
  const kept = entries.filter(([, each]) => each !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export const tableOf = (value: unknown): TomlTable => (isTable(value) ? value : {});
