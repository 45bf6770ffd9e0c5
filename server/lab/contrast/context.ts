import type { Definitions } from '../../change/definitions';
import type { Change, Tree } from '../../change/tree';
import type { FileSet } from '../../project/store';
import type { ReplayLanguage, ReplaySupport } from '../language';
import type { RunResult, TestRun } from '../results';

/** What settling needs of the replay around it. */
export interface SettleContext {
  /** Its `base` is the state being settled: the real base, or a known fix. */
  change: Change;
  supports: ReplaySupport[];
  definitions: Definitions<ReplayLanguage>;
  treeOf(files: FileSet): Tree;
  run(files: FileSet, only?: TestRun[]): Promise<RunResult>;
  /** Says that these addresses were refused, and what the user can do. */
  refusalAdvice(addresses: string[]): string;
  /** Whether the change left this test as it was. */
  isUntouched(test: TestRun): Promise<boolean>;
}
