import { readFileSync } from 'node:fs';
import { assetPath } from '../platform/paths';

/** A bundled table, read and shaped by `prepare` when it is first needed. One that is not JSON is given as lines. */
export function lazyTable<Stored, Table>(file: string, prepare: (stored: Stored) => Table): () => Table {
  let table: Table | undefined;
  const read = (text: string): unknown =>
    file.endsWith('.json') ? JSON.parse(text) : text.match(/^[^#\r\n].*/gm);
  return () => (table ??= prepare(read(readFileSync(assetPath('data', file), 'utf8')) as Stored));
}

export function wordSet(words: string): Set<string> {
  return new Set(words.split(/\s+/).filter(Boolean));
}
