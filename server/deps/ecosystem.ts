import type { Range } from '../formats/positions';
import type { ToolFolders } from '../project/folders';
import type { ProgramCall } from './commands/invocation';
import type { Project } from './project/project';
import type { Problem, Reference } from './reference';

/** A text to check: a file, saved or not, or a code block. */
export interface SourceText {
  /** From `project.root`, with `/`. A code block has the name that `fence` gave it, in its document's folder. */
  file: string;
  /** Without a byte order mark; lines end in LF or CRLF. It may be half-typed. */
  text: string;
  /** A code block is an excerpt: it may lean on files that don't exist, and no manifest has to declare what it uses. */
  isSnippet: boolean;
  /** For a code block, the whole text around it, whose prose may name the files that the code leans on. */
  document?: string;
}

/** The part of a language's declaration that this engine reads. */
export interface CheckedLanguage {
  deps: Ecosystem;
  folders?: ToolFolders;
}

/**
 * One language with its package manager. This description is loaded at every start, so it imports nothing
 * heavy: the work sits behind `load`.
 */
export interface Ecosystem {
  /** The `ecosystem` of its findings. */
  id: string;
  /** What messages call its packages' home, as in "not on PyPI". */
  title: string;
  /** Whether this source or manifest is checked. Several ecosystems may read one file. */
  reads(file: string): boolean;
  /** The file name to check a Markdown code block under, such as `snippet.py`. `language` is in lower case, or empty. */
  fence(language: string, text: string): string | undefined;
  /** Programs whose commands `checkCommand` reads, matched against `Invocation.program`. Without anchors or flags. */
  programs?: RegExp;
  /** Globs of the files whose change alters answers about other files: manifests, lockfiles, installs, settings. */
  watches: string[];
  /** Names known to be real and popular, the most popular first. The only source of suggestions and lookalikes. */
  popular?(): Promise<readonly string[]>;
  /** The form in which the registry compares names. */
  normalise?: (name: string) => string;
  load(): Promise<ReferenceResolver>;
  /** The checks that are too slow for every line of a scan and for every keystroke. */
  deep?: DeepCheck[];
}

/**
 * Finds what a text names and resolves it locally. What is left becomes a `PackageUse`, which the shared
 * judgement takes to the registry. `allow`, `ignore`, placeholders and the cursor are handled there too.
 */
export interface ReferenceResolver {
  /** Must not throw, whatever the text. */
  check(source: SourceText, project: Project): Reference[] | Promise<Reference[]>;
  /** Offsets are those of the command's words: see `rangeIn`. */
  checkCommand?(invocation: ProgramCall, project: Project): Reference[] | Promise<Reference[]>;
}

export interface DeepCheck {
  files: RegExp;
  /** Set when it starts a program. A `compiler` finds only what a run of the tests would find too. */
  starts?: 'compiler' | 'tool';
  load(): Promise<{ lookDeep: DeepLook }>;
}

/** A file, and the lines of it to look at. */
export interface DeepSource {
  file: string;
  text: string;
  lines: Range[];
  /** Its text before the change, if only the changed lines are looked at. */
  earlier?: string;
  /** Nobody will read the findings about the project's own files. */
  skipsOwnFiles?: boolean;
}

/** Holds code against the declarations of installed packages, and against the project's own files. */
export type DeepLook = (
  sources: DeepSource[],
  project: Project,
  signal?: AbortSignal,
) => AsyncIterable<[DeepSource, Problem]>;
