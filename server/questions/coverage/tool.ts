// Coverage comes from marks that are written into the changed code, so it needs no tool of the language's, and follows
// the code into builds, child processes and programs that a test compiles.
import path from 'node:path';
import type { TextEdit } from '../../change/edits';
import type { ParsedFile } from '../../change/source/tree';
import type { TestRun } from '../../lab/results';
import type { RunSetup, TestIdentity } from '../../lab/runners/runner';
import { keptPartOf } from '../../shell/probe-variables';

/** The test that was running when some code ran. `undefined` stands for code outside any test, or an unknown test. */
export type CoveringTest = Pick<TestIdentity, 'file' | 'titles'> | undefined;

/** One place in the code whose running is noted. */
export interface Mark {
  id: number;
  source: ParsedFile;
  offset: number;
  /** The folder that takes the notes. Absolute. */
  folder: string;
}

/** How a language notes that a mark has run. Each text stays on one line. */
export interface MarkRules {
  statement(mark: Mark): string;
  /** What to write before and after an expression. Without it, a function whose body is an expression gets no mark. */
  expression?(mark: Mark): [string, string];
  /** The imports and declarations that these marks of one file need. */
  declarations?(marks: [Mark, ...Mark[]]): TextEdit[];
  /**
   * Makes the run load a probe, which the marks call and which knows the running test.
   * Without a probe, a mark creates its `hitFile`.
   */
  loadProbe?: (run: RunSetup, folder: string) => void;
}

/** What a probe writes. `tests` names those that were running while the hits since the last such record came. */
export type ProbeRecord = { hit: number } | { tests: string[][] };

/** As a string literal, which is written alike in Go, Rust, Java and C. */
export const hitFile = ({ folder, id }: Mark): string => JSON.stringify(path.join(folder, `${id}.hit`));

export interface Coverage {
  /** The tests that ran each marked statement, by `keyOfStatement`. */
  reached: Map<string, CoveringTest[]>;
  tests: TestRun[];
  /** Those that failed with the marks in place, as timed tests may. */
  untraced: TestRun[];
}

/** The same for a test that a runner reported and for a probe's name of it. */
export const identityOf = (test: CoveringTest): string =>
  test ? [test.file, ...test.titles].join('\n') : '';

/** Puts `value` first in a variable, and keeps it there where the line or a script sets that variable. */
export function addToVariable(
  { env }: Pick<RunSetup, 'env'>,
  name: string,
  value: string,
  separator = ' ',
): void {
  env[name] = [value, env[name]].filter(Boolean).join(separator);
  env[keptPartOf(name)] = separator + value + (env[keptPartOf(name)] ?? '');
}
