import { loadAll, type Awaitable, type ChangeLanguage, type ChangeSupport } from '../change/language';
import type { Change, Tree } from '../change/tree';
import type { CheckInvocation } from '../shell/classify';
import type { LoadError, Runner, RunSetup, TestIdentity } from './runners/runner';

/** What a failure's message says was missing. */
export type Missing =
  /** A name that could also be absent by a bug, as in "x is not a function". It counts only if the change defines it. */
  | { kind: 'name'; name: string }
  /** Test code that does not fit the base's API: a failed import of a name, or a compile error in a test. */
  | { kind: 'api'; name?: string }
  /** A module or file, by the `/` path that it would end in, without extension. It counts only if the change adds it. */
  | { kind: 'module'; path: string; shown: string }
  /** The failure looks as if something were missing, and is the test's own assertion, as one about types is. */
  | { kind: 'nothing' }
  /** Something that is no part of the project, such as a package that is not installed. */
  | { kind: 'environment'; cause: string };

export interface Failure {
  message: string;
  /** The test's file, or the scope of the load error. Paths in `message` start at the project's root. */
  file: string;
  /** The test's own source, where it could be found. */
  source?: string;
  /** It stopped tests from loading or compiling, and is no failure of one test. */
  atLoad: boolean;
}

/** Something borrowed from the user's environment that makes the base unlike the real pre-fix project. */
export interface Doubt {
  /** It applies only if the base run reads one of these files of the sandbox. With none, it always applies. */
  files: string[];
  /** `guards`: the fix may be present on the base. `all`: a failure there may be the environment's too. */
  spoils: 'guards' | 'all';
  /** The cause and the next step. */
  reason: string;
}

/** What the sandbox does with an ignored file or folder. */
export type Borrowing =
  /** Installed packages: copied, and suspected of holding the fix only where `isGenerated` says so. */
  | 'dependencies'
  /** The toolchain's incremental output: not copied, and the sandbox keeps its own between runs. */
  | 'own'
  /** Not copied, and removed from the sandbox before each run. */
  | 'never';

/** What a failure on the base means. */
export interface FailureRules {
  explain?(failure: Failure, change: Change): Awaitable<Missing | undefined>;
  /**
   * New texts for test files (`undefined` removes one), without the tests or imports that caused this error, so that
   * the others can run on the base. It is asked again while errors remain. Tests that it removes count as `new-api`.
   */
  unblock?(error: LoadError, base: Tree): Promise<Map<string, string | undefined>>;
  /** The new code that holds a test which the base never reported, such as the function that a doctest documents. */
  newHomeOf?(test: TestIdentity, change: Change): Awaitable<string | undefined>;
  /** What the toolchain prints when it is kept from downloading a dependency. */
  needsDownload?: RegExp;
}

/** The ignored files that the sandbox borrows from the user's tree. */
export interface IgnoredFileRules {
  /** `file` is ignored or untracked, or lies inside such a folder. `root` is the user's. Called for every such path, so be quick. */
  borrowing?(file: string, root: string): Borrowing | undefined;
  /** For a file in an `own` folder that caches one source file: that source. It is kept only as long as the source is. */
  compiledFrom?(file: string): string | undefined;
  /** Copies the user's compiled forms of these sources, which have just been copied from one root to the other. */
  copyCompiled?(files: string[], from: string, to: string): void;
  /** Whether a file among the dependencies may hold the project's absolute path, as a shim does. */
  holdsPaths?(file: string): boolean;
  /** For an ignored file that needs more than that: its text for the folder `to`, given its text in `from` (both absolute). */
  mover?(file: string): ((text: string, from: string, to: string) => string) | undefined;
  /** Whether the change cannot have gone into this ignored output, as an edit of Python can't into a C extension. */
  isUnaffected?(output: string, change: Change): boolean;
  /** Whether this file among the dependencies, written at `time`, is not as its package manager installed it. */
  isGenerated?(file: string, time: number, root: string): boolean;
  /** The project's own step that makes this ignored file from the source. */
  buildStep?(output: string, candidate: Tree): Awaitable<{ directory: string; line: string } | undefined>;
  doubts?(change: Change): Promise<Doubt[]>;
}

/** What any run of this language's code needs, with or without a runner. */
export interface RuntimeRules {
  /** Whether a command with no test runner in it runs this language's code. */
  runs?(invocation: CheckInvocation): boolean;
  prepare?(run: RunSetup): Awaitable<void>;
  /** `prepare` only keeps a run from the user's files and from downloads, so a run without probes needs it too. */
  isProtective?: boolean;
  /** The files (absolute) that the run loaded from the user's tree, as far as the runtime can tell. */
  leaks?(run: RunSetup): string[];
  /** After a run, the folders outside the project (absolute) from which it could load code, if it can tell. */
  installations?(run: RunSetup): string[];
  /** Its common libraries treat a path through a hidden folder, such as `~/.cache`, differently. */
  shunsHiddenFolders?: boolean;
}

/** What replay knows about one language and its toolchain. Paths are `/` paths from the project's root. */
export interface ReplaySupport extends ChangeSupport {
  runners: Runner[];
  failures?: FailureRules;
  ignored?: IgnoredFileRules;
  runtime?: RuntimeRules;
}

/** A language as the engine is given it. */
export type ReplayLanguage = ChangeLanguage<ReplaySupport>;

export async function runnersOf(languages: readonly ReplayLanguage[]): Promise<Runner[]> {
  return (await loadAll(languages)).flatMap(({ runners }) => runners);
}
