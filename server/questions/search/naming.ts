// Finds, by names alone, the test files that are likely to call a function.
import path from 'node:path';
import type { NamedFunction } from '../../change/source/functions';
import { isTestFile } from '../../change/split';
import { subjectOf } from '../../lab/order';
import { filesWithWords } from '../../project/name-index';
import type { ReviewContext } from '../context';

/** The files of its language that name the function, or its class. */
async function sourcesNaming(
  { store, snapshot, parser }: ReviewContext,
  fn: NamedFunction,
): Promise<string[]> {
  const { file } = fn.node.source;
  const name =
    fn.owner ?? (/^(default|exports)$/.test(fn.name) ? (/([^/.]+)[^/]*$/.exec(file)?.[1] ?? '') : fn.name);
  return (await filesWithWords(store, snapshot.commit, [name])).filter(
    (hit) => parser.languageOf(hit) === parser.languageOf(file),
  );
}

/** The test files among those. */
export async function filesNaming(replay: ReviewContext, { fn }: { fn: NamedFunction }): Promise<string[]> {
  const files: string[] = [];
  for (const file of await sourcesNaming(replay, fn))
    if (await isTestFile(file, replay.change.candidate, replay.rules)) files.push(file);
  return files;
}

/** First the test files that name the function, then those named after a file that does, the nearer first. */
export async function likeliestFirst(
  replay: ReviewContext,
  fn: NamedFunction,
  testFiles: string[],
): Promise<string[]> {
  const naming = await sourcesNaming(replay, fn);
  const scoreOf = (file: string): number => {
    const subjects = naming.filter((each) => subjectOf(each) === subjectOf(file));
    const isBeside = subjects.some((each) => path.posix.dirname(each) === path.posix.dirname(file));
    return naming.includes(file) ? 3 : Number(subjects.length > 0) + Number(isBeside);
  };
  return testFiles.toSorted((a, b) => scoreOf(b) - scoreOf(a));
}
