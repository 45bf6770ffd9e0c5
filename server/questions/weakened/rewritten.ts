// Finds the old and the new expected value of a test that was rewritten.
import { diffLines } from 'diff';
import { surplus } from '../../change/lists';
import type { Node } from '../../change/source/tree';
import type { TestRun } from '../../lab/results';
import { quoted } from '../search/wording';
import { assertionsIn, codeOfAssertion, expectsTheSame } from './assertions';
import type { TestCode } from './versions';

/** Code or data of the base, and what stands in its place at `line` of the candidate. */
export interface Rewrite {
  file: string;
  line: number;
  was: string;
  now: string;
  /** The test expects what it did before, and only gets there in another way. */
  isMinor?: true;
}

/** A quoted text is one word, without its quotes. */
const wordsOf = (text: string): string[] =>
  [...text.matchAll(/"([^"\n]*)"|'([^'\n]*)'|[^\s,;"'`()[\]{}]+/g)].map(
    (match) => match[1] ?? match[2] ?? match[0],
  );
const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);
const lostWords = ({ was, now }: Rewrite): string[] => surplus(wordsOf(was), wordsOf(now));

/** The failure usually quotes the value that was expected. */
function likeliest(rewrites: Rewrite[], { message, titles }: TestRun): Rewrite | undefined {
  const told = new Set(wordsOf(`${message} ${titles.join(' ')}`));
  return rewrites.find((each) => lostWords(each).some((word) => told.has(word))) ?? rewrites[0];
}

/** The assertion of `old` that `successor` lacks. */
export async function rewrittenAssertion(
  old: TestRun,
  successor: TestRun,
  [before, after]: [TestCode, TestCode],
): Promise<Rewrite | undefined> {
  const [was, now] = [assertionsIn(await before.nodesOf(old)), assertionsIn(await after.nodesOf(successor))];
  const gained = surplus(now, was, codeOfAssertion);
  const rewrites = surplus(was, now, codeOfAssertion).map((lost): Rewrite => {
    const distance = ({ text }: Node): number => surplus(wordsOf(lost.text), wordsOf(text)).length;
    const [fresh] = gained.toSorted((a, b) => distance(a) - distance(b));
    const line = fresh?.span.line ?? successor.line ?? 1;
    const isMinor = (fresh && expectsTheSame(lost, fresh)) || undefined;
    return { file: successor.file, line, was: lost.text, now: fresh?.text ?? '', isMinor };
  });
  return (
    likeliest(
      rewrites.filter(({ isMinor }) => !isMinor),
      old,
    ) ?? rewrites[0]
  );
}

/** The edited lines that lose a value: in the test itself, or else in a table, a helper or a data file that it may use. */
export async function rewrittenLines(
  old: TestRun,
  files: string[],
  [before, after]: [TestCode, TestCode],
): Promise<Rewrite | undefined> {
  const written = await before.definitions.find(old);
  const [own, shared]: [Rewrite[], Rewrite[]] = [[], []];
  for (const file of files) {
    const tests = await before.testsIn(file);
    const [earlier, later] = [await before.codeOf(file), await after.codeOf(file)];
    if (!earlier || !later || later.includes('\0') || (file !== old.file && tests.length > 0)) continue;
    const parts = diffLines(earlier, later, { maxEditLength: 5000 }) ?? [];
    const addedLines = new Set(parts.flatMap(({ added, value }) => (added ? linesOf(value) : [])));
    const hasOnlyMoved = (text: string): boolean => linesOf(text).every((each) => addedLines.has(each));
    let [oldLine, line] = [1, 1];
    for (const [at, { added, removed, count, value: was }] of parts.entries()) {
      const rewrite = { file, line, was, now: parts[at + 1]?.added ? (parts[at + 1]?.value ?? '') : '' };
      const edited = tests.filter((test) => test.line < oldLine + count && oldLine <= test.endLine);
      if (removed && lostWords(rewrite).length > 0 && !hasOnlyMoved(was)) {
        if (edited.length === 0) shared.push(rewrite);
        else if (edited.some((test) => test.line === written?.line)) own.push(rewrite);
      }
      [oldLine, line] = [oldLine + (added ? 0 : count), line + (removed ? 0 : count)];
    }
  }
  return likeliest([...own, ...shared], old);
}

export const describeRewrite = ({ was, now }: Rewrite): string =>
  now.trim() ? `${quoted(was, now)} became ${quoted(now, was)}` : `${quoted(was)} is gone`;
