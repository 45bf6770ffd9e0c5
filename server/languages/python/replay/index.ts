import { programName } from '../../../shell/wrappers';
import { pytest } from '../runners/pytest';
import { unittest } from '../runners/unittest';
import type { ReplaySupport } from '../../../lab/language';
import { buildStep, commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { newHomeOf } from './doctests';
import { explain } from './failures';
import { INTERPRETER } from './invocation';
import { compiledFrom, copyCompiled } from './bytecode';
import { borrowing, holdsPaths, isGenerated, isUnaffected } from './layout';
import { settleManagers } from './managers';
import { installations, installProbe, leaks } from './probe';
import { doubts } from './requirements';
import { mayHoldBothSides, mergeTestSide, testSideReason } from './sides';
import { unblock } from './unblock';

export const python: ReplaySupport = {
  runners: [pytest, unittest],
  sides: {
    testSideReason,
    mayHoldBothSides,
    mergeTestSide,
    holdsProduction: (text) => /^\s*>>> /m.test(text),
  },
  tests: { findTests, commandFor, projectCommand },
  failures: { explain, unblock, newHomeOf },
  ignored: {
    borrowing,
    compiledFrom,
    copyCompiled,
    holdsPaths,
    isGenerated,
    isUnaffected,
    buildStep,
    doubts,
  },
  runtime: {
    runs: ({ argv }) =>
      [INTERPRETER, /^(tox|nox|nose2|coverage)$|\.py$/].some((name) => name.test(programName(argv[0]))),
    async prepare(run) {
      await settleManagers(run);
      installProbe(run);
    },
    leaks,
    installations,
  },
};
