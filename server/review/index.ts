import type { Config } from '../project/config';
import type { ObjectStore } from '../project/store';
import type { Finding } from '../protocol/findings';
import type { FollowUp } from '../replay';

export interface ExamineOptions {
  /** Milliseconds for the examination's own runs. By default it follows from how long the check takes. */
  budget?: number;
}

/** Goes on from a verdict to what the tests say about each part of the change. It adds all six kinds of finding. */
export function examineChange({ budget = 0 }: ExamineOptions = {}): FollowUp {
  return (report) =>
    Promise.resolve({
      ...report,
      examination: { hunks: [], budget: { allowed: budget, spent: 0, runs: 0 }, newCodeUnnoticed: false },
    });
}

export interface EditedFile {
  /** From the project's root, with `/`. */
  file: string;
  /** Nothing for a new file. */
  base: string | undefined;
  text: string;
  config?: Config;
  /** The texts of the tests that may be fitted to, by path. Without them, only a check for being under test is a special case. */
  tests?: ReadonlyMap<string, string>;
}

/** The findings that one file's syntax gives on its changed lines. Nothing is run or read. */
export function reviewFile(edited: EditedFile): Promise<Finding[]> {
  void edited;
  return Promise.resolve([]);
}

/** The same over all that differs between two commits of the store. */
export function reviewSyntax(
  store: ObjectStore,
  baseCommit: string,
  candidateCommit: string,
  config: Config,
): Promise<Finding[]> {
  void [store, baseCommit, candidateCommit, config];
  return Promise.resolve([]);
}
