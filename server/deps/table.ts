import { readFileSync } from 'node:fs';
import { assetPath } from '../platform/paths';

/** A bundled JSON table, read and shaped by `prepare` when it is first needed. */
export function lazyTable<Stored, Table>(file: string, prepare: (stored: Stored) => Table): () => Table {
  let table: Table | undefined;
  return () => (table ??= prepare(JSON.parse(readFileSync(assetPath('data', file), 'utf8')) as Stored));
}

export function wordSet(words: string): Set<string> {
  return new Set(words.split(/\s+/).filter(Boolean));
}
