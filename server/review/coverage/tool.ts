import type { Span } from '../../protocol/findings';
import type { RunSetup, TestIdentity, TestRun } from '../../replay/follow-up';
import { keptPartOf } from '../../shell/probe-variables';

/** Who was under way when some code ran. Nothing stands for code outside any test, and for a tool that can't tell. */
export type Witness = Pick<TestIdentity, 'file' | 'titles'> | undefined;

/** Code that runs as one. Nobody ran it if it has no witness. */
export interface Region extends Span {
  witnesses: Witness[];
  /** It is a single token. Only a statement's first is to be trusted, since V8 counts what follows a ternary as run. */
  isToken?: true;
}

/** One language's way to find which lines a run reaches. `files` are those asked about, from the project's root. */
export interface CoverageTool {
  /** Asked with the user's environment and root. Left out, it comes with the language. */
  isInstalled?(env: NodeJS.ProcessEnv, root: string): boolean | Promise<boolean>;
  prepare(run: RunSetup, files: string[]): void | Promise<void>;
  /** The regions of each file that it can answer for. `tests` are those that were to run. */
  read(
    run: RunSetup,
    files: string[],
    tests: TestRun[],
  ): Map<string, Region[]> | Promise<Map<string, Region[]>>;
  /** The tests that it lost sight of half-way. */
  untraced?(run: RunSetup): Witness[];
}

export const isTest = (witness: Witness, { file, titles }: TestRun): boolean =>
  file === witness?.file && titles.join('\n') === witness.titles.join('\n');

export function lineRegion(line: number, witnesses: Witness[]): Region {
  return { line, column: 1, endLine: line, endColumn: Infinity, witnesses };
}

/** Puts `value` first in a variable, and keeps it there where the line or a script sets that variable. */
export function addToVariable({ env }: RunSetup, name: string, value: string, separator = ' '): void {
  env[name] = [value, env[name]].filter(Boolean).join(separator);
  env[keptPartOf(name)] = separator + value + (env[keptPartOf(name)] ?? '');
}

/** For a tool that only counts. */
export const witnessesOf = (count: number): Witness[] => (count > 0 ? [undefined] : []);

/** The regions of a file that was never loaded. */
export const NEVER_LOADED: Region[] = [{ ...lineRegion(1, []), endLine: Infinity }];
