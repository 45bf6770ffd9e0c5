import { programName } from '../../../shell/wrappers';
import { gradle } from '../runners/gradle';
import { maven } from '../runners/maven';
import type { ReplaySupport } from '../../../lab/language';
import { commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { explain, newHomeOf } from './failures';
import { borrowing, leaks, prepare } from './output';
import { mayHoldBothSides, mergeTestSide, testSideReason } from './sides';
import { unblock } from './unblock';

export const java: ReplaySupport = {
  runners: [maven, gradle],
  sides: { testSideReason, mayHoldBothSides, mergeTestSide },
  tests: { findTests, commandFor, projectCommand },
  failures: { explain, unblock, newHomeOf },
  ignored: { borrowing },
  runtime: {
    runs: ({ argv }) => /^(java|mvn[wd]?|gradlew?)$/.test(programName(argv[0])),
    prepare,
    leaks,
  },
};
