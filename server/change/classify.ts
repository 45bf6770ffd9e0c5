// Says what a file is: a test, production code, or inert (`other`).
import path from 'node:path';
import { foldersAbove } from '../platform/paths';
import { globMatcher, type Config } from '../project/config';
import { linesWithWords } from '../project/name-index';
import type { ObjectStore } from '../project/store';
import type { ChangedFile, Side } from '../protocol/replay';
import { inertByName, isBuildSettings } from './files';
import { languageOf, loadAll, type ChangeLanguage } from './language';
import { isNamedLikeTests, isProse, testFolderOf } from './sides';
import type { Tree } from './tree';
import { usageOf, wordsFor, type Mention } from './usage';

export interface SplitRules {
  languages: readonly ChangeLanguage[];
  config: Config;
  /** The user's corrections, by path. */
  overrides?: Record<string, Side>;
  /** Files that the command names. Those that are new are its own scripts. */
  commandFiles?: ReadonlySet<string>;
  /** Files in which a runner found tests. */
  testFiles?: ReadonlySet<string>;
  /** Files that a run of the tests has read. */
  readFiles?: ReadonlySet<string>;
}

export type Role = Pick<ChangedFile, 'side' | 'why' | 'mayBeRead'>;

/** Longer lines are minified code or data. */
const LONGEST_LINE = 500;

/** The role that the user, a language's convention or a folder of tests gives a file. Only the last is a guess. */
async function declaredRole(
  file: string,
  { config, languages, overrides = {} }: SplitRules,
  candidate: Tree,
  earlier = candidate,
): Promise<(Role & { isGuess?: boolean }) | undefined> {
  const chosen = Object.hasOwn(overrides, file) ? overrides[file] : undefined;
  if (chosen) return { side: chosen, why: 'moved here by hand' };
  for (const side of ['production', 'test'] as const)
    if (globMatcher(config[side])(file)) return { side, why: 'named in probative.json' };
  const isNew = earlier !== candidate && !earlier.files.has(file);
  for (const { sides } of await loadAll(languages)) {
    const why = await sides?.testSideReason?.(file, candidate, isNew, earlier);
    if (why !== undefined) return why ? { side: 'test', why } : undefined;
  }
  const folder = testFolderOf(file);
  return folder && { side: 'test', why: `in a ${folder.name} folder`, isGuess: !folder.certain };
}

/** Whether a file, changed or not, is a test or serves the tests. It does not search the code. */
export async function isTestFile(file: string, tree: Tree, rules: SplitRules): Promise<boolean> {
  return (await declaredRole(file, rules, tree))?.side === 'test';
}

/** The lines of tests and of product code that hold any of these words. What tools and samples name does not count. */
export async function mentionsIn(
  store: ObjectStore,
  commit: string,
  languages: readonly ChangeLanguage[],
  words: string[],
): Promise<Mention[]> {
  return mentionsAmong(await linesWithWords(store, commit, [...new Set(words)]), languages);
}

/** Those of the lines that are source code which tests may run. */
export function mentionsAmong(lines: Mention[], languages: readonly ChangeLanguage[]): Mention[] {
  const counts = (file: string): boolean =>
    languages.some((language) => language.grammarFor?.(file)) &&
    (isNamedLikeTests(file) ||
      testFolderOf(file) !== undefined ||
      !(inertByName(file, true) ?? isBuildSettings(file)));
  return lines.filter(({ file, text }) => text.length <= LONGEST_LINE && counts(file));
}

/** New data, or new code in a folder of helpers, outside the usual folders of source code. */
function mayServeTests(file: string, isOwned: boolean): boolean {
  if (isProse(file) || /(^|\/)(src|lib|app|pkg|internal)\//.test(file)) return false;
  return !isOwned || /(^|\/)(helpers?|support|stubs|fakes|factories)\//.test(file);
}

/** The folders of tools and samples that hold tests, or a folder of tests. */
function foldersWithTests({ files }: Tree): Set<string> {
  const homes = [...files.keys()].flatMap((file) => {
    const folder = testFolderOf(file)?.name;
    const home = folder
      ? `/${file}`.split(`/${folder}/`)[0]?.slice(1)
      : isNamedLikeTests(file) && path.posix.dirname(file);
    return home && inertByName(`${home}/`, true) ? home : [];
  });
  return new Set(homes);
}

/** The roles of these changed files. A file that is missing from the result is production, or mixes tests with it. */
export async function classify(
  store: ObjectStore,
  { commit, candidate, earlier }: { commit: string; candidate: Tree; earlier: Tree },
  files: string[],
  rules: SplitRules,
): Promise<Map<string, Role>> {
  const roles = new Map<string, Role>();
  const isOwned = (file: string): boolean => languageOf(rules.languages, file) !== undefined;
  const mayBeHelper = (file: string): boolean =>
    !earlier.files.has(file) && mayServeTests(file, isOwned(file));
  const guessed: string[] = [];
  for (const file of files) {
    const declared = await declaredRole(file, rules, candidate, earlier);
    const [isRun, hasTests] = [rules.commandFiles?.has(file), rules.testFiles?.has(file)];
    if (declared) {
      roles.set(file, { side: declared.side, why: declared.why });
      if (declared.isGuess && !hasTests) guessed.push(file);
    } else if (isRun && !earlier.files.has(file)) {
      roles.set(file, { side: 'test', why: 'a new file that the command runs' });
    } else if (!hasTests && !(isRun && isOwned(file))) {
      const inert = inertByName(file, isOwned(file));
      if (inert) roles.set(file, { side: 'other', why: inert });
      if (inert ?? mayBeHelper(file)) guessed.push(file);
    }
  }
  if (guessed.length === 0) return roles;

  // How the code uses a file overrules what its name suggests.
  const mentions = await mentionsIn(store, commit, rules.languages, guessed.flatMap(wordsFor));
  const tests = new Set<string>();
  for (const user of new Set(mentions.map(({ file }) => file)))
    if (await isTestFile(user, candidate, rules)) tests.add(user);
  const testedFolders = guessed.some(isOwned) ? foldersWithTests(candidate) : new Set();
  for (const file of guessed) {
    const role = roles.get(file);
    const { users, namers, mayBeUsed } = usageOf(file, mentions);
    const user = role?.side === 'other' ? users[0] : users.find((each) => !tests.has(each));
    const servesTests = mayBeHelper(file) && namers.length > 0 && namers.every((each) => tests.has(each));
    // In Go, Rust and Java, a test uses the code beside it without naming its file.
    const isTested = isOwned(file) && foldersAbove(file).some((folder) => testedFolders.has(folder));
    if (role?.side !== 'test' && servesTests) roles.set(file, { side: 'test', why: 'only tests use it' });
    else if (role && user) roles.set(file, { side: 'production', why: `used by ${user}` });
    else if (role?.side === 'other' && (mayBeUsed || isTested)) {
      const wasRead = rules.readFiles?.has(file);
      roles.set(
        file,
        wasRead ? { side: 'production', why: 'the tests read it' } : { ...role, mayBeRead: true },
      );
    }
  }
  return roles;
}
