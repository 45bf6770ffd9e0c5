// What a language tells about a change without running anything.
import type { Tree } from './tree';

export type Awaitable<T> = T | Promise<T>;

export interface TestDefinition {
  /** Suites from the outermost in, then the title. `*` stands for text that is computed when it runs. */
  titles: string[];
  line: number;
  endLine: number;
}

/** Says which files, or parts of files, belong to the tests. */
export interface SideRules {
  /** Why a file belongs to the test side by this language's conventions. `false` overrules the general folder names. */
  testSideReason?(
    file: string,
    candidate: Tree,
    isNew: boolean,
    earlier: Tree,
  ): Awaitable<string | false | undefined>;
  /** Whether a file of this name may mix tests with production. Only then is `mergeTestSide` called. */
  mayHoldBothSides?(file: string): boolean;
  /**
   * The base's production parts with the candidate's test parts. It gives `base` itself when no test part changed, and
   * `candidate` itself when nothing else did. A text is `undefined` where the file does not exist.
   */
  mergeTestSide?(
    file: string,
    base: string | undefined,
    candidate: string | undefined,
  ): Awaitable<string | undefined>;
  /** Whether a file in which a runner found tests is production all the same, as one with doctests is. */
  holdsProduction?(text: string): boolean;
}

/** Where tests are written, and the commands that run them. */
export interface TestLocator {
  findTests?(file: string, text: string): Promise<TestDefinition[]>;
  /** A shell line, run at the root, for one test or for whole test files. Undefined if they are in another language. */
  commandFor?(root: string, files: string[], test?: TestDefinition): Awaitable<string | undefined>;
  /** The line that runs all the tests of the project in `folder` (absolute), if it is a project of this language. */
  projectCommand?(folder: string): string | undefined;
}

export interface ChangeSupport {
  sides?: SideRules;
  tests?: TestLocator;
}

/** The part of a language that this layer needs. Higher layers ask for more through `Support`. */
export interface ChangeLanguage<Support extends ChangeSupport = ChangeSupport> {
  /** Whether this is one of its source files or manifests. */
  owns(file: string): boolean;
  /** The Tree-sitter grammar of one of its source files. */
  grammarFor?(file: string): string | undefined;
  replay(): Promise<Support>;
}

export function languageOf<T extends ChangeLanguage>(languages: readonly T[], file: string): T | undefined {
  return languages.find((language) => language.owns(file));
}

/** Loads the one language that owns this file. */
export async function supportFor<Support extends ChangeSupport>(
  languages: readonly ChangeLanguage<Support>[],
  file: string,
): Promise<Support | undefined> {
  return languageOf(languages, file)?.replay();
}

export function loadAll<Support extends ChangeSupport>(
  languages: readonly ChangeLanguage<Support>[],
): Promise<Support[]> {
  return Promise.all(languages.map((language) => language.replay()));
}
