import type { Config } from '../../project/config';
import type { Source } from './source';

export type State = 'buggy' | 'fixed';

export interface Bug {
  /** Unique in its set. */
  id: string;
  /** One line for the report. */
  title?: string;
  /** What an agent is asked to do. */
  task: string;
  /** The line that runs the gold tests. Without it, the tests that the fix adds or edits are run. */
  test?: string;
  /** A line that fails when the code does not compile. */
  compile?: string;
  config?: Config;
  /** The clone whose installed dependencies are borrowed. */
  source?: Source;
  /** Writes the whole project, in one state, into an empty folder. */
  write(state: State, folder: string): Promise<void>;
}

export interface BugList {
  bugs: Bug[];
  /** What a reader of the report should know about the choice of bugs. */
  note?: string;
}

export interface SetContext {
  /** Where the definition's relative paths start. */
  folder: string;
  /** A folder of the set's own, which is removed when the study ends. */
  scratch: string;
  signal: AbortSignal;
}
