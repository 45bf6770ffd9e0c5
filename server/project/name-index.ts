// Uses `git grep` as an index of the names in a commit.
import QuickLRU from 'quick-lru';
import { entriesOf } from './git';
import { differingPaths, type FileSet, type ObjectStore } from './store';

/** In place of a commit: the files on disk, which git searches several times as fast. */
const WORKING_TREE = '--untracked';
/** With more words or edited files than this, the working tree is searched from scratch. */
const MOST_CARRIED_OVER = 100;

export interface Line {
  file: string;
  text: string;
}

/** Without `paths`, it searches every file. */
async function grep(
  store: ObjectStore,
  commit: string,
  flags: string,
  patterns: string[],
  paths?: string[],
): Promise<string> {
  if (patterns.length === 0 || paths?.length === 0) return '';
  const plain = ['--no-color', '--no-line-number', '--no-column'];
  // In a partial clone git stops, with status 128, at the first file that it lacks.
  const options = { input: `${patterns.join('\n')}\n`, accept: [1, 128] };
  return store.git(
    ['--literal-pathspecs', 'grep', `-zI${flags}`, ...plain, '-f', '-', commit, '--', ...(paths ?? [])],
    options,
  );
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
  paths?: string[],
): Promise<Line[]> {
  const hits = (await grep(store, commit, 'wF', words, paths)).split('\n').map((hit) => hit.split('\0'));
  const start = commit === WORKING_TREE ? 0 : commit.length + 1;
  return hits.flatMap(([name = '', text]) => (text ? { file: name.slice(start), text } : []));
}

/** The last search of each working tree, by its root. */
const searches = new QuickLRU<string, { files: FileSet; words: string[]; lines: Line[] }>({ maxSize: 8 });

/**
 * The lines of the working tree that hold any of these whole words, or any word of this process's earlier searches.
 * `files` is the tree's snapshot. For an earlier word, only the files that have been edited since are read.
 */
export async function linesInWorkingTree(
  store: ObjectStore,
  files: FileSet,
  words: string[],
): Promise<Line[]> {
  const { root } = store.repository;
  const last = searches.get(root);
  const edited = last ? differingPaths(last.files, files) : [];
  const kept = last && Math.max(last.words.length, edited.length) <= MOST_CARRIED_OVER ? last : undefined;
  const known = kept?.words ?? [];
  const added = [...new Set(words)].filter((word) => !known.includes(word));
  const found = await Promise.all([
    linesWithWords(store, WORKING_TREE, known, edited),
    linesWithWords(store, WORKING_TREE, added),
  ]);
  const lines = [...(kept?.lines ?? []).filter(({ file }) => !edited.includes(file)), ...found.flat()];
  searches.set(root, { files, words: [...known, ...added], lines });
  return lines;
}
