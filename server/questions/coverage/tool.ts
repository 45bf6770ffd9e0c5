import type { TestRun } from '../../lab/results';
import type { RunSetup, TestIdentity } from '../../lab/runners/runner';
import type { Span } from '../../protocol/findings';
import { keptPartOf } from '../../shell/probe-variables';

/** The test that was running when some code ran. `undefined` stands for code outside any test, and for a tool that can't tell. */
export type CoveringTest = Pick<TestIdentity, 'file' | 'titles'> | undefined;

/** Code that runs as one, and the tests that ran it. */
export interface Region extends Span {
  coveredBy: CoveringTest[];
  /** It is a single token. Only a statement's first is to be trusted, since V8 counts what follows a ternary as run. */
  isToken?: true;
}

/** One language's way to find which lines a run reaches. `files` are those asked about, from the project's root. */
export interface CoverageTool {
  /** Asked with the user's environment and root. Left out, it comes with the language. */
  isInstalled?(env: NodeJS.ProcessEnv, root: string): boolean | Promise<boolean>;
  /** With `spans`, nothing else in those files is asked about. */
  prepare(run: RunSetup, files: string[], spans?: Map<string, Span[]>): void | Promise<void>;
  /** `tests` are those that were to run. */
  read(run: RunSetup, files: string[], tests: TestRun[]): Measurement | Promise<Measurement>;
  /** It needs no other build and slows tests little, so the control run can carry it. */
  isCheap?: boolean;
}

export interface Measurement {
  /** A file is absent when nothing is known of it. */
  regions: Map<string, Region[]>;
  /** The tests that the tool lost sight of half-way. */
  lost?: CoveringTest[];
}

export const NOT_MEASURED: Measurement = { regions: new Map() };

export interface Coverage extends Pick<Measurement, 'regions'> {
  tests: TestRun[];
  /** Those that failed under coverage, as timed tests do, or that the tool lost sight of. */
  untraced: TestRun[];
}

/** The same for a test that a runner reported and for the tool's word of it. */
export const identityOf = (test: CoveringTest): string =>
  test ? [test.file, ...test.titles].join('\n') : '';

export function lineRegion(line: number, coveredBy: CoveringTest[]): Region {
  return { line, column: 1, endLine: line, endColumn: Infinity, coveredBy };
}

/** Puts `value` first in a variable, and keeps it there where the line or a script sets that variable. */
export function addToVariable({ env }: RunSetup, name: string, value: string, separator = ' '): void {
  env[name] = [value, env[name]].filter(Boolean).join(separator);
  env[keptPartOf(name)] = separator + value + (env[keptPartOf(name)] ?? '');
}

/** For a tool that only counts. */
export const coveredByCount = (count: number): CoveringTest[] => (count > 0 ? [undefined] : []);

/** The regions of a file that was never loaded. */
export const NEVER_LOADED: Region[] = [{ ...lineRegion(1, []), endLine: Infinity }];
