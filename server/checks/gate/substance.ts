import { SourceParser } from '../../change/source/parser';
import { changesProduction, splitChange } from '../../change/split';
import { treeOf } from '../../change/tree';
import { LANGUAGES } from '../../languages';
import { globMatcher, type Config } from '../../project/config';
import { entriesOf } from '../../project/git';
import type { ObjectStore } from '../../project/store';
import type { ChangedFile } from '../../protocol/replay';

const isCode = (file: string): boolean => LANGUAGES.some((language) => language.grammarFor?.(file));

/** Settings or plain text at the root that the code never names are for a tool, a service or a reader. */
async function isStray(store: ObjectStore, commit: string, file: string): Promise<boolean> {
  const stem = /^[^/]+(?=\.(ya?ml|toml|txt)$)|^[A-Z_-]+$/.exec(file)?.[0];
  if (!stem || LANGUAGES.some((language) => language.owns(file))) return false;
  const hits = await store.git(['grep', '-lzIwF', '-e', stem, commit], { accept: [1] });
  return !entriesOf(hits).some((hit) => isCode(hit.slice(commit.length + 1)));
}

/** The files that differ between two commits. A production file whose change leaves nothing to prove counts as `other`. */
export async function changesToProve(
  store: ObjectStore,
  earlier: string,
  later: string,
  config: Config,
): Promise<ChangedFile[]> {
  const { changes } = await splitChange(store, earlier, later, { languages: LANGUAGES, config });
  if (!changes.some(changesProduction)) return changes;
  const [before, after] = await Promise.all([store.files(earlier), store.files(later)]);
  const trees = { base: treeOf(store, before), candidate: treeOf(store, after) };
  const { filesWithNothingToProve } = await import('../../change/nothing-to-prove');
  const reasons = await filesWithNothingToProve(new SourceParser(LANGUAGES), trees, changes, config);
  for (const { path: file } of changes.filter(changesProduction))
    if (!reasons.has(file) && !globMatcher(config.production)(file) && (await isStray(store, later, file)))
      reasons.set(file, 'settings or notes that no code names');
  return changes.map((change) => {
    const why = reasons.get(change.path);
    return why ? { ...change, side: change.side === 'both' ? 'test' : 'other', why } : change;
  });
}
