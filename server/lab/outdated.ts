// Which test files' remembered results no longer hold, once some test files have been edited.
import path from 'node:path';
import { Definitions } from '../change/definitions';
import { isProse } from '../change/sides';
import { treeOf } from '../change/tree';
import { entriesOf } from '../project/git';
import type { FileEntry } from '../project/store';
import { selectsFiles } from './order';
import type { Replay } from './prepare';
import { hasFailures, type RunResult } from './results';

/** `null` stands for a file that the base lacked. */
export type TestFileVersions = Record<string, FileEntry | null>;

/** These files, and all that name one of them, as an import would. */
async function withUsers(
  { store, snapshot }: Replay,
  edited: string[],
  testFiles: Set<string>,
): Promise<string[]> {
  const files = new Set(edited);
  for (let known = 0; known < files.size && [...files].every((file) => testFiles.has(file));) {
    const patterns = [...files].slice(known).flatMap((file) => ['-e', path.posix.parse(file).name]);
    known = files.size;
    const hits = await store.git(['grep', '-lzIwF', ...patterns, snapshot.commit], { accept: [1] });
    for (const file of entriesOf(hits).map((hit) => hit.slice(snapshot.commit.length + 1)))
      if (!isProse(file)) files.add(file);
  }
  return [...files];
}

/** Code outside its tests runs as a file loads, and so reaches every test of the same process. */
async function editsOnlyTests(replay: Replay, edited: string[], earlier: TestFileVersions): Promise<boolean> {
  const { store, change, request } = replay;
  const entries = edited.flatMap((file) => (earlier[file] ? [[file, earlier[file]] as const] : []));
  const [before, after] = [treeOf(store, new Map(entries)), change.base].map(
    (tree) => new Definitions(tree, request.languages),
  );
  for (const file of edited)
    if ((await before?.codeOutsideTests(file)) !== (await after?.codeOutsideTests(file))) return false;
  return true;
}

/** `written` holds any new test file. Nothing when the whole run must be repeated. */
export async function outdatedFiles(
  replay: Replay,
  run: RunResult,
  earlier: TestFileVersions,
  written: string[],
): Promise<string[] | undefined> {
  const testFiles = new Set([...Object.keys(earlier), ...written]);
  const edited = [...testFiles].filter(
    (file) => replay.change.base.files.get(file)?.oid !== earlier[file]?.oid,
  );
  if (edited.length === 0) return [];
  const isByFile =
    selectsFiles(replay) &&
    !run.timedOut &&
    (run.exitCode === 0 || hasFailures(run)) &&
    run.loadErrors.every(({ scope }) => testFiles.has(scope)) &&
    [...run.tests.values()].every(({ file, outcome }) => testFiles.has(file) && outcome !== 'unfinished');
  const sharesProcess = replay.supports.some(({ runners }) =>
    runners.some((runner) => runner.sharesProcess && run.runners.includes(runner.name)),
  );
  if (!isByFile || (sharesProcess && !(await editsOnlyTests(replay, edited, earlier)))) return undefined;
  const files = await withUsers(replay, edited, testFiles);
  return files.every((file) => testFiles.has(file)) ? files : undefined;
}
