import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { LANGUAGES } from '../../languages';
import type { Config } from '../../project/config';
import type { ObjectStore } from '../../project/store';
import type { ChangedFile } from '../../protocol/replay';
import { changesProduction, splitChange } from '../../replay/split';
import { meaningOfRows, rowsOf } from '../../review/hunks/rows';
import { SourceParser } from '../../review/source/parser';

// A replay borrows the installed packages, so no test can be evidence for a change of their versions.
const PACKAGE_LISTS =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|.+\.lock(file)?|go\.(mod|sum)|(requirements|constraints)[\w.-]*\.txt)$/;
const MANIFESTS = new Map<string, (text: string) => unknown>([
  ['package.json', JSON.parse],
  ['pyproject.toml', parseToml],
  ['Cargo.toml', parseToml],
]);
const BOOKKEEPING_KEYS =
  /^(version|description|keywords|authors?|contributors|license|homepage|repository|bugs|urls|classifiers|packageManager|dependency-groups|.*[dD]ependencies)$/;

/** What a file says that a test could notice. Nothing where that can't be told. */
async function meaningOf(file: string, text: string | undefined): Promise<string | undefined> {
  const parseManifest = MANIFESTS.get(path.posix.basename(file));
  if (!parseManifest) {
    const source = await new SourceParser(LANGUAGES).parse(file, text);
    return source && meaningOfRows(rowsOf(source, []));
  }
  try {
    return JSON.stringify(parseManifest(text ?? ''), (key, value: unknown) =>
      BOOKKEEPING_KEYS.test(key) ? undefined : value,
    );
  } catch {
    return undefined;
  }
}

/**
 * The files that differ between two commits. A production file counts as `other` when its change leaves nothing to
 * prove: it is to comments, formatting or types, to a version number, or to the list of dependencies.
 */
export async function changesToProve(
  store: ObjectStore,
  earlier: string,
  later: string,
  config: Config,
): Promise<ChangedFile[]> {
  const { changes } = await splitChange(store, earlier, later, { languages: LANGUAGES, config });
  const [before, after] = await Promise.all([store.files(earlier), store.files(later)]);
  const isInert = async ({ path: file, status }: ChangedFile): Promise<boolean> => {
    if (PACKAGE_LISTS.test(path.posix.basename(file))) return true;
    if (status !== 'modified' || before.get(file)?.mode !== after.get(file)?.mode) return false;
    const texts = await store.read([before.get(file), after.get(file)]);
    const [was, is] = await Promise.all(texts.map((text) => meaningOf(file, text)));
    return was !== undefined && was === is;
  };
  const sorted: ChangedFile[] = [];
  for (const change of changes) {
    const side = change.side === 'both' ? 'test' : 'other';
    sorted.push(
      changesProduction(change) && (await isInert(change))
        ? { ...change, side, why: 'no change of behaviour' }
        : change,
    );
  }
  return sorted;
}
