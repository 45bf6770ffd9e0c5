import type { FileSet } from '../../project/store';
import type { SideResult } from '../../protocol/replay';
import type { ObserveOptions } from '../lab';
import type { RunResult, TestRun } from '../results';
import type { LoadError } from '../runners/runner';

/** What a test does "there", on the other state. Only `fails` has been confirmed as a difference between the two. */
export type Contrast = SideResult &
  (
    | {
        kind: 'passes';
        /** It failed at first, but only after another test had. */ dragged?: boolean;
        /** It was not run there, since it runs none of the code that differs. */ isUnreached?: boolean;
      }
    | { kind: 'fails' }
    | { kind: 'new-api'; missing?: string }
    | { kind: 'flaky' }
    | { kind: 'unfair'; /** A clause with the cause and the next step. */ why: string }
  );

/** By the tests' keys. */
export type Contrasts = Map<string, Contrast>;

/** The question whether tests fail on one state of the project and pass on another. */
export interface Comparison {
  tests: TestRun[];
  there: FileSet;
  /** Left out, a failure is only confirmed to come back. */
  here?: FileSet;
  /** The first run there, if it has been made. Otherwise it is made with `options`. */
  first?: RunResult;
  options?: ObserveOptions;
  /** What it means that a test did not pass there. By default every failure is the test's own. */
  explain?: (test: TestRun, result: SideResult) => Promise<Contrast> | Contrast;
  /** Whether the change left this test as it was. Such tests are rerun apart from new ones. */
  isUntouched?: (test: TestRun) => Promise<boolean>;
  /** Returns the files without the test code that caused these errors, so that the tests beside it can run. */
  unblock?: (errors: LoadError[], files: FileSet) => Promise<FileSet>;
  /**
   * Whether this test is known to be steady, because it was confirmed against another state. With this, one failure
   * is all that is asked for: a steady test's is taken at once, and no run looks for tests behind a hang.
   */
  isSteady?: (test: TestRun) => boolean;
}

/** A comparison, with what its steps need of the lab. */
export interface ContrastContext extends Pick<Comparison, 'there' | 'here' | 'isUntouched' | 'unblock'> {
  rerun: (files: FileSet, only?: TestRun[], more?: ObserveOptions) => Promise<RunResult>;
  interpret: (test: TestRun, result: SideResult) => Promise<Contrast>;
  sharesProcess: (runner: string | undefined) => boolean;
}
