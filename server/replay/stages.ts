// For a slow run that was seen to pass, the test files most likely to back the change are replayed before all are.
import path from 'node:path';
import type { Replay } from './prepare';
import type { Stage } from './runners/runner';
import { changesProduction } from './split';

/** Below this a stage saves less than it may cost, and every test gets its verdict. */
const SLOW_RUN = 5000;
const TEST_FILE = /(^|[/._-])(tests?|specs?)[/._-]|__tests__\//;

/** `parser` for `src/parser.ts`, `test_parser.py` and `parser.spec.js`. */
const subjectOf = (file: string): string =>
  path.posix
    .basename(file)
    .toLowerCase()
    .replace(/\..*|^test_|_test(?=\.)/g, '');

/** Each stage holds the one before. None when the check is to be replayed whole. */
export function stagesOf({ request, plan, split, candidate, supports, gold }: Replay): Stage[] {
  const { observed, likelyFiles } = request;
  const stageable = supports.flatMap(({ runners }) => runners.filter(({ selectsFiles }) => selectsFiles));
  const canSelect =
    plan.invocations.length > 0 &&
    plan.invocations.every(({ runner }) => stageable.some(({ name }) => name === runner));
  const isSlow = observed?.passed === true && (observed.duration ?? 0) >= SLOW_RUN;
  if (!likelyFiles || !isSlow || !canSelect || gold || !split.some(changesProduction)) return [];

  const isSource = (file: string): boolean =>
    candidate.has(file) && request.languages.some((each) => each.owns(file));
  const tests = [...candidate.keys()].filter((file) => TEST_FILE.test(file) && isSource(file));
  const own = [
    ...new Set([...split.filter(({ side }) => side === 'test').map((each) => each.path), ...likelyFiles]),
  ].filter(isSource);
  const subjects = new Set(split.filter(changesProduction).map((each) => subjectOf(each.path)));
  const near = tests.filter((file) => subjects.has(subjectOf(file)) && !own.includes(file));
  return [own, near.length > 0 ? [...own, ...near] : []]
    .map((files) => ({ files, others: tests.filter((file) => !files.includes(file)) }))
    .filter(({ files, others }) => files.length > 0 && others.length > 0);
}
