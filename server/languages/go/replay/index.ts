import path from 'node:path';
import { cacheDirectory } from '../../../platform/paths';
import { programName } from '../../../shell/wrappers';
import { goTest } from '../runners/go-test';
import { skipLintsOfSuite } from '../../../lab/runners/relay';
import type { ReplaySupport } from '../../../lab/language';
import { commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { explain, unblock } from './failures';
import { mayHoldBothSides, mergeTestSide, testSideReason } from './sides';
import { repointModules } from './workspace';

export const go: ReplaySupport = {
  runners: [goTest],
  sides: { testSideReason, mayHoldBothSides, mergeTestSide },
  tests: { findTests, commandFor, projectCommand },
  failures: { explain, unblock, needsDownload: /GOPROXY=off/ },
  runtime: {
    isProtective: true,
    runs: ({ argv }) => programName(argv[0]) === 'go',
    prepare(run) {
      // Private modules would be fetched past the proxy.
      Object.assign(run.env, { GOPROXY: 'off', GONOPROXY: 'none' });
      const usualCache = run.env.GOCACHE ?? path.join(cacheDirectory(run.env), '..', 'go-build');
      if (run.confinement) run.env.GOCACHE = run.confinement.keepCache('go', usualCache);
      skipLintsOfSuite(run);
      repointModules(run);
    },
  },
};
