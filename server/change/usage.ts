import path from 'node:path';
import { escapeRegExp } from '../platform/text';
import { entriesOf } from '../project/git';
import type { ObjectStore } from '../project/store';
import { isProse } from './sides';

const NO_PART_OF_THE_PRODUCT = /(^|\/)(scripts|tools|context\w*|examples?)\/|\.(stories|context)\./;

async function filesMatching(store: ObjectStore, commit: string, pattern: string): Promise<string[]> {
  // In a partial clone git stops, with status 128, at the first file that it lacks.
  const hits = await store.git(['grep', '-l', '-z', '-I', '-E', '-e', pattern, commit], { accept: [1, 128] });
  const files = entriesOf(hits).map((hit) => hit.slice(commit.length + 1));
  return files.filter((file) => !isProse(file) && !NO_PART_OF_THE_PRODUCT.test(file));
}

/** The files that seem to import this file by its folder and name, in any language. */
export function importersOf(store: ObjectStore, commit: string, file: string): Promise<string[]> {
  const { dir, name } = path.posix.parse(file);
  const folder = escapeRegExp(path.posix.basename(dir));
  const member = /^(index|__init__|mod)$/.test(name)
    ? `[/.]${folder}['" ]`
    : `${folder}([/.]| import .*)${escapeRegExp(name)}([^[:alnum:]_-]|$)`;
  return filesMatching(store, commit, `(import|from|require|include)[ (].*${member}`);
}

/** The files that spell out this file's name. */
export function mentionersOf(store: ObjectStore, commit: string, file: string): Promise<string[]> {
  return filesMatching(store, commit, `["'/]${escapeRegExp(path.posix.basename(file))}["']`);
}
