// Splits a change into its tests, which are copied onto the base, and the rest, which is not.
import { differingPaths, textEntry, type FileEntry, type FileSet, type ObjectStore } from '../project/store';
import type { ChangedFile } from '../protocol/replay';
import { classify, type Role, type SplitRules } from './classify';
import { markedGenerated } from './generated';
import { supportFor } from './language';
import { treeOf } from './tree';

export { isTestFile, type SplitRules } from './classify';

export interface Split {
  changes: ChangedFile[];
  /** The earlier commit with the candidate's test side. */
  files: FileSet;
}

export const changesProduction = ({ side }: ChangedFile): boolean => side === 'production' || side === 'both';

/** Looks for test parts in a file, such as a manifest's test script. `entry` is its earlier version with the later one's test parts. */
async function splitFile(
  store: ObjectStore,
  file: string,
  [earlier, later]: (FileEntry | undefined)[],
  rules: SplitRules,
  otherwise: Role = { side: 'production', why: 'not named or placed like a test' },
): Promise<Role & { entry: FileEntry | undefined }> {
  const { sides } = (await supportFor(rules.languages, file)) ?? {};
  if (sides?.mayHoldBothSides?.(file) && sides.mergeTestSide) {
    const [before, after] = await store.read([earlier, later]);
    const merged = await sides.mergeTestSide(file, before, after);
    if (merged === after && before !== after)
      return { side: 'test', why: 'only its test parts changed', entry: later };
    if (merged !== before) {
      const entry = merged === undefined ? undefined : textEntry(merged, (later ?? earlier)?.mode);
      return { side: 'both', why: 'its test parts run on both versions', entry };
    }
  }
  if (rules.testFiles?.has(file) && !sides?.holdsProduction?.((await store.read([later]))[0] ?? ''))
    return { side: 'test', why: 'the runner found tests in it', entry: later };
  return { ...otherwise, entry: earlier };
}

/** Gives each file that differs between two commits its role, and builds the earlier one with the later one's tests. */
export async function splitChange(
  store: ObjectStore,
  earlierCommit: string,
  commit: string,
  rules: SplitRules,
): Promise<Split> {
  const [earlier, candidate] = await Promise.all([store.files(earlierCommit), store.files(commit)]);
  const paths = differingPaths(earlier, candidate);
  const mixed: string[] = [];
  for (const file of paths)
    if ((await supportFor(rules.languages, file))?.sides?.mayHoldBothSides?.(file)) mixed.push(file);
  // One call of git reads all the texts that `splitFile` will ask for.
  await store.read(mixed.flatMap((file) => [earlier.get(file), candidate.get(file)]));
  const trees = { commit, candidate: treeOf(store, candidate), earlier: treeOf(store, earlier) };
  const roles = await classify(store, trees, paths, rules);
  const generated = new Set(await markedGenerated(store, earlierCommit, paths));

  const files = new Map(earlier);
  const changes: ChangedFile[] = [];
  for (const file of paths) {
    const [before, after] = [earlier.get(file), candidate.get(file)];
    const whole = roles.get(file);
    const { entry, ...role } =
      whole && whole.side !== 'other'
        ? { ...whole, entry: whole.side === 'test' ? after : before }
        : await splitFile(store, file, [before, after], rules, whole);
    if (entry) files.set(file, entry);
    else files.delete(file);
    const status = before ? (after ? 'modified' : 'deleted') : 'added';
    changes.push({ path: file, status, ...role, ...(generated.has(file) && { isGenerated: true }) });
  }
  return { changes, files };
}

/** Adds what replays have shown: which files turned out to be tests, and which inert files the tests read. */
export function withReplayedRoles(changes: ChangedFile[], splits: ChangedFile[][]): ChangedFile[] {
  const replayed = splits.flat();
  const tests = new Map(replayed.filter(({ side }) => side === 'test').map((file) => [file.path, file]));
  const read = new Map(replayed.filter(changesProduction).map((file) => [file.path, file]));
  return changes.map(
    (change) => tests.get(change.path) ?? (change.mayBeRead ? read.get(change.path) : undefined) ?? change,
  );
}
