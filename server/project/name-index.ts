// Uses `git grep` as an index of the names in a commit.
import { entriesOf } from './git';
import type { ObjectStore } from './store';

/** In place of a commit: the files on disk, which git searches several times as fast. */
export const WORKING_TREE = '--untracked';

async function grep(store: ObjectStore, commit: string, flags: string, patterns: string[]): Promise<string> {
  if (patterns.length === 0) return '';
  const plain = ['--no-color', '--no-line-number', '--no-column'];
  // In a partial clone git stops, with status 128, at the first file that it lacks.
  const options = { input: `${patterns.join('\n')}\n`, accept: [1, 128] };
  return store.git(['grep', `-zI${flags}`, ...plain, '-f', '-', commit, '--'], options);
}

const filesIn = (hits: string, commit: string): string[] =>
  entriesOf(hits).map((hit) => hit.slice(commit.length + 1));

/** The files that hold any of these whole words. */
export async function filesWithWords(store: ObjectStore, commit: string, words: string[]): Promise<string[]> {
  return filesIn(await grep(store, commit, 'lwF', words), commit);
}

/** The files with a line that matches any of these POSIX extended regular expressions. */
export async function filesMatching(
  store: ObjectStore,
  commit: string,
  patterns: string[],
): Promise<string[]> {
  return filesIn(await grep(store, commit, 'lE', patterns), commit);
}

/** The lines that hold any of these whole words. */
export async function linesWithWords(
  store: ObjectStore,
  commit: string,
  words: string[],
): Promise<{ file: string; text: string }[]> {
  const hits = (await grep(store, commit, 'wF', words)).split('\n').map((hit) => hit.split('\0'));
  const start = commit === WORKING_TREE ? 0 : commit.length + 1;
  return hits.flatMap(([name = '', text]) => (text ? { file: name.slice(start), text } : []));
}
