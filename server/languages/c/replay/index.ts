import { ctest, isTestSource } from '../runners/ctest';
import { builtOutside, isBuildFolder, rebuild } from '../runners/ctest-build';
import type { ReplaySupport } from '../../../lab/language';
import { mergeLists } from './cmake';
import { commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { explain, unblock } from './failures';
import { mergeRecipes } from './recipes';

/** Any language's tests may run through these. They are at home here, since make is C's own build tool. */
const RECIPE_FILE = /(^|\/)((GNU)?[Mm]akefile|\.?[Jj]ustfile)$/;

const mayHoldBothSides = (file: string): boolean =>
  RECIPE_FILE.test(file) || /(^|\/)CMakeLists\.txt$/.test(file);

function mergeTestSide(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): string | undefined {
  if (candidate === undefined) return base;
  if (RECIPE_FILE.test(file)) return base === undefined ? candidate : mergeRecipes(base, candidate);
  return base === undefined ? undefined : mergeLists(base, candidate);
}

export const c: ReplaySupport = {
  runners: [ctest],
  sides: {
    testSideReason: (file) => (isTestSource(file.replace(/.*\//, '')) ? 'named like a test' : undefined),
    mayHoldBothSides,
    mergeTestSide,
  },
  tests: { findTests, commandFor, projectCommand },
  failures: { explain, unblock },
  ignored: {
    borrowing: (file, root) =>
      !/\.\w+$/.test(file.slice(1)) && isBuildFolder(file, root) ? 'own' : undefined,
  },
  runtime: { isProtective: true, prepare: rebuild, leaks: builtOutside },
};
