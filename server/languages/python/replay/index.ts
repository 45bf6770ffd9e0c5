import { programName } from '../../../shell/wrappers';
import { pytest } from '../runners/pytest';
import { unittest } from '../runners/unittest';
import type { Language } from '../../../replay/language';
import { buildStep, commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { newHomeOf } from './doctests';
import { explain } from './failures';
import { INTERPRETER } from './invocation';
import { borrowing, holdsPaths, isUnaffected } from './layout';
import { settleManagers } from './managers';
import { installProbe, leaks } from './probe';
import { doubts } from './requirements';
import { mayHoldBothSides, mergeTestSide, testSideReason } from './sides';
import { unblock } from './unblock';

export const python: Language = {
  runners: [pytest, unittest],
  owns: (file) => /\.pyi?$|(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(file),
  testSideReason,
  mayHoldBothSides,
  mergeTestSide,
  findTests,
  commandFor: (root, files, test) => Promise.resolve(commandFor(root, files, test)),
  projectCommand,
  explain,
  unblock,
  newHomeOf,
  doubts,
  borrowing,
  holdsPaths,
  isUnaffected,
  buildStep: (output, candidate) => Promise.resolve(buildStep(output, candidate)),

  runs: ({ argv }) =>
    [INTERPRETER, /^(tox|nox|nose2|coverage)$|\.py$/].some((name) => name.test(programName(argv[0]))),
  async prepare(run) {
    await settleManagers(run);
    installProbe(run);
  },
  leaks,
};
