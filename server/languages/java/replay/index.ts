import { programName } from '../../../shell/wrappers';
import { gradle } from '../runners/gradle';
import { maven } from '../runners/maven';
import type { Language } from '../../../replay/language';
import { commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { explain, newHomeOf } from './failures';
import { borrowing, leaks, prepare } from './output';
import { mayHoldBothSides, mergeTestSide, testSideReason } from './sides';
import { unblock } from './unblock';

export const java: Language = {
  runners: [maven, gradle],
  owns: (file) => /\.(java|kt|groovy|scala)$/.test(file) || mayHoldBothSides(file),
  testSideReason,
  mayHoldBothSides,
  mergeTestSide: (file, base, candidate) => Promise.resolve(mergeTestSide(file, base, candidate)),
  findTests,
  commandFor: (root, files, test) => Promise.resolve(commandFor(root, files, test)),
  projectCommand,
  explain,
  unblock,
  newHomeOf: (test, change) => Promise.resolve(newHomeOf(test, change)),
  borrowing,
  runs: ({ argv }) => /^(java|mvn[wd]?|gradlew?)$/.test(programName(argv[0])),
  prepare,
  leaks,
};
