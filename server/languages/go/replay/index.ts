import { programName } from '../../../shell/wrappers';
import { goTest } from '../runners/go-test';
import { skipLintsOfSuite } from '../../../replay/runners/relay';
import type { Language } from '../../../replay/language';
import { commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { explain, unblock } from './failures';
import { mayHoldBothSides, mergeTestSide, testSideReason } from './sides';
import { repointModules } from './workspace';

export const go: Language = {
  runners: [goTest],
  isProtective: true,
  owns: (file) => file.endsWith('.go') || mayHoldBothSides(file),
  testSideReason,
  mayHoldBothSides,
  mergeTestSide: (file, base, candidate) => Promise.resolve(mergeTestSide(file, base, candidate)),
  findTests,
  commandFor,
  projectCommand,
  explain,
  unblock,

  runs: ({ argv }) => programName(argv[0]) === 'go',
  prepare(run) {
    // Private modules would be fetched past the proxy.
    Object.assign(run.env, { GOPROXY: 'off', GONOPROXY: 'none' });
    skipLintsOfSuite(run);
    repointModules(run);
  },
};
