import { supportFor } from '../../change/language';
import { LANGUAGES } from '../../languages';
import type { ObjectStore } from '../../project/store';
import type { ChangedTest } from '../../protocol/account';
import type { ChangedFile } from '../../protocol/replay';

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

const STRING = /(["'`])((?:\\.|(?!\1).){3,}?)\1/g;

const namedAfter = (name: string, file: string): ChangedTest => ({
  name,
  file,
  line: 0,
  endLine: 0,
  change: 'added',
  isPartOfName: true,
});

/** A row that is added to a table lies in no test's definition. Its texts show in the names of the tests that it makes. */
function newTexts(file: string, before: string, after = '', tests: WrittenTest[]): ChangedTest[] {
  const isInTest = (line: number): boolean =>
    tests.some((test) => test.file === file && test.line <= line && line <= test.endLine);
  const texts = after
    .split('\n')
    .flatMap((text, at) =>
      isInTest(at + 1) ? [] : [...text.matchAll(STRING)].map(([, , inner = '']) => inner),
    );
  return [...new Set(texts)].filter((text) => !before.includes(text)).map((text) => namedAfter(text, file));
}

/** The tests that `later` adds or edits. One that was only moved or indented is neither. */
export async function changedTests(
  store: ObjectStore,
  earlier: string,
  later: string,
  changes: ChangedFile[],
): Promise<ChangedTest[]> {
  const files = changes.flatMap(({ path, side }) => (side === 'test' || side === 'both' ? path : []));
  const sources = files.filter((file) => LANGUAGES.some((language) => language.owns(file)));
  const textsAt = async (commit: string): Promise<(string | undefined)[]> => {
    const listing = await store.files(commit);
    return store.read(sources.map((file) => listing.get(file)));
  };
  const testsOf = async (texts: (string | undefined)[]): Promise<WrittenTest[]> =>
    (await Promise.all(sources.map((file, at) => testsIn(file, texts[at])))).flat();
  if (sources.length === 0) return [];
  const [oldTexts, texts] = await Promise.all([textsAt(earlier), textsAt(later)]);
  const [before, after] = await Promise.all([testsOf(oldTexts), testsOf(texts)]);
  const known = new Set(before.map(({ source }) => source));
  const names = new Set(before.map(({ file, name }) => `${file} ${name}`));
  const rows = sources.flatMap((file, at): ChangedTest[] => {
    if (oldTexts[at] !== undefined) return newTexts(file, oldTexts[at], texts[at], after);
    // Whatever runs in a new file is new, also where its tests are written in a way that we can't read.
    return after.some((test) => test.file === file) ? [] : [namedAfter('', file)];
  });
  const written = after
    .filter(({ source }) => !known.has(source))
    .map(({ source, ...test }): ChangedTest => ({
      ...test,
      change: names.has(`${test.file} ${test.name}`) ? 'edited' : 'added',
    }));
  return [...rows, ...written];
}
