import { LANGUAGES } from '../../languages';
import type { ObjectStore } from '../../project/store';
import type { ChangedTest } from '../../protocol/account';
import type { ChangedFile } from '../../protocol/replay';
import { supportFor } from '../../replay/language';

type WrittenTest = Omit<ChangedTest, 'change'> & { source: string };

async function testsIn(file: string, text: string | undefined): Promise<WrittenTest[]> {
  if (text === undefined) return [];
  const lines = text.split('\n');
  const definitions = (await (await supportFor(LANGUAGES, file))?.tests?.findTests?.(file, text)) ?? [];
  return definitions.map(({ titles, line, endLine }) => ({
    name: titles.join(' > '),
    file,
    line,
    endLine,
    source: lines
      .slice(line - 1, endLine)
      .join('')
      .replace(/\s+/g, ''),
  }));
}

/** The tests that `later` adds or edits. One that was only moved or indented is neither. */
export async function changedTests(
  store: ObjectStore,
  earlier: string,
  later: string,
  changes: ChangedFile[],
): Promise<ChangedTest[]> {
  const files = changes.flatMap(({ path, side }) => (side === 'test' || side === 'both' ? path : []));
  const readAll = async (commit: string): Promise<WrittenTest[]> => {
    const listing = await store.files(commit);
    const sources = files.filter((file) => LANGUAGES.some((language) => language.owns(file)));
    const texts = await store.read(sources.map((file) => listing.get(file)));
    return (await Promise.all(sources.map((file, at) => testsIn(file, texts[at])))).flat();
  };
  if (files.length === 0) return [];
  const [before, after] = await Promise.all([readAll(earlier), readAll(later)]);
  const sources = new Set(before.map(({ source }) => source));
  const names = new Set(before.map(({ file, name }) => `${file} ${name}`));
  return after
    .filter(({ source }) => !sources.has(source))
    .map(({ source, ...test }) => ({
      ...test,
      change: names.has(`${test.file} ${test.name}`) ? 'edited' : 'added',
    }));
}
