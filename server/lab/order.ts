// The one order of tests: those most likely to notice the change run before all do.
import path from 'node:path';
import { isNamedLikeTests, testFolderOf } from '../change/sides';
import { changesProduction } from '../change/split';
import { byFile } from './observe';
import type { Replay } from './prepare';
import type { RunResult, TestRun } from './results';
import type { Stage } from './runners/runner';

/** Below this a stage saves less than it may cost, and every test gets its verdict. */
export const SLOW_RUN = 5000;

/** `parser` for `src/parser.ts`, `test_parser.py` and `parser.spec.js`. */
export const subjectOf = (file: string): string =>
  path.posix
    .basename(file)
    .toLowerCase()
    .replace(/\..*|^test_|_test(?=\.)/g, '');

/** Whether every runner of the check keeps to a stage. */
function selectsFiles({ plan, supports }: Replay): boolean {
  const stageable = supports.flatMap(({ runners }) => runners.filter((runner) => runner.selectsFiles));
  return (
    plan.invocations.length > 0 &&
    plan.invocations.every(({ runner }) => stageable.some(({ name }) => name === runner))
  );
}

/** Each stage holds the one before. None when the check is to be replayed whole. */
export function stagesOf(replay: Replay): Stage[] {
  const { request, split, candidate, gold } = replay;
  const { observed, likelyFiles } = request;
  const isSlow = observed?.passed === true && (observed.duration ?? 0) >= SLOW_RUN;
  if (!likelyFiles || !isSlow || !selectsFiles(replay) || gold || !split.some(changesProduction)) return [];

  const isSource = (file: string): boolean =>
    candidate.has(file) && request.languages.some((each) => each.owns(file));
  const tests = [...candidate.keys()].filter(
    (file) => (isNamedLikeTests(file) || testFolderOf(file)) && isSource(file),
  );
  const own = [
    ...new Set([...split.filter(({ side }) => side === 'test').map((each) => each.path), ...likelyFiles]),
  ].filter(isSource);
  const subjects = new Set(split.filter(changesProduction).map((each) => subjectOf(each.path)));
  const near = tests.filter((file) => subjects.has(subjectOf(file)) && !own.includes(file));
  return [own, near.length > 0 ? [...own, ...near] : []]
    .map((files) => ({ files, others: tests.filter((file) => !files.includes(file)) }))
    .filter(({ files, others }) => files.length > 0 && others.length > 0);
}

/** The part of a check that is these test files. Returns undefined if that would save little, or the runner can't keep to it. */
export function stageOf(replay: Replay, control: RunResult, files: string[]): Stage | undefined {
  const others = [...byFile(control.tests.values()).keys()].filter((file) => !files.includes(file));
  const saves = !replay.stage && others.length > 0 && control.duration >= SLOW_RUN;
  return saves && selectsFiles(replay) ? { files, others } : undefined;
}

/**
 * The groups of these tests to try on edits of `files` before all of them: first the test files that the change edits,
 * and then those beside one of `files` or named after it. A group of more than half of the tests is left out.
 */
export function nearestTests(
  tests: TestRun[],
  files: string[],
  { split }: Pick<Replay, 'split'>,
): TestRun[][] {
  const isEdited = (test: TestRun): boolean => split.some((each) => each.path === test.file);
  const isBeside = (test: TestRun): boolean =>
    files.some(
      (file) =>
        subjectOf(file) === subjectOf(test.file) ||
        path.posix.dirname(file) === path.posix.dirname(test.file),
    );
  const edited = tests.filter(isEdited);
  const isFew = (group: TestRun[]): boolean => group.length > 0 && group.length <= tests.length / 2;
  const beside = tests.filter((test) => isBeside(test) && !(isFew(edited) && isEdited(test)));
  return [edited, beside].filter(isFew);
}
