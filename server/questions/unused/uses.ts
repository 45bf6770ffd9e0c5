// Where the project mentions a word, with the tests told apart from all else.
import { isProse } from '../../change/sides';
import { isTestFile, type SplitRules } from '../../change/split';
import type { Tree } from '../../change/tree';
import type { Mention } from '../../change/usage';
import { escapeRegExp } from '../../platform/text';
import { linesWithWords } from '../../project/name-index';
import type { ObjectStore } from '../../project/store';

export interface Uses {
  /** In any file but tests and documentation, since settings and templates name code too. */
  product: Mention[];
  tests: Mention[];
}

export type UseFinder = (words: string[]) => Promise<(word: string) => Uses>;

/** Each call searches the commit once, for all its words. */
export function useFinder(store: ObjectStore, commit: string, tree: Tree, rules: SplitRules): UseFinder {
  const isTest = new Map<string, boolean>();
  return async (words) => {
    const lines = (await linesWithWords(store, commit, [...new Set(words)])).filter(
      ({ file }) => !isProse(file),
    );
    for (const { file } of lines)
      if (!isTest.has(file)) isTest.set(file, await isTestFile(file, tree, rules));
    return (word) => {
      const pattern = new RegExp(`(?<!\\w)${escapeRegExp(word)}(?!\\w)`);
      const own = lines.filter(({ text }) => text.includes(word) && pattern.test(text));
      return {
        product: own.filter(({ file }) => !isTest.get(file)),
        tests: own.filter(({ file }) => isTest.get(file)),
      };
    };
  };
}
