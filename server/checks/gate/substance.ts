import { LANGUAGES } from '../../languages';
import type { Config } from '../../project/config';
import type { ObjectStore } from '../../project/store';
import type { ChangedFile } from '../../protocol/replay';
import { changesProduction, splitChange, treeOf } from '../../replay/split';
import { filesWithNothingToProve } from '../../review/nothing-to-prove';
import { SourceParser } from '../../review/source/parser';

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
  const reasons = await filesWithNothingToProve(new SourceParser(LANGUAGES), trees, changes, config);
  return changes.map((change) => {
    const why = reasons.get(change.path);
    return why ? { ...change, side: change.side === 'both' ? 'test' : 'other', why } : change;
  });
}
