import { withoutDependencies } from '../../change/dependencies';
import { changesBetween, rowsLackingIn, rowsOf, tokensOf } from '../../change/hunks/rows';
import { IMPORT } from '../../change/source/names';
import { statementOf } from '../../change/source/statements';
import type { Node } from '../../change/source/tree';
import { nameOf } from '../../lab/results';
import type { TestCode } from './versions';

export const RUNNER_SETTINGS =
  /(^|\/)(conftest\.py|\.mocharc[\w.]*|[\w.-]*\.(config\.\w+|ini|cfg|toml|properties)|package\.json|main_test\.go)$/;
const SKIPS =
  /^(\w*skip\w*|xfail|only|f(it|describe)|ignore|cfg|disabled\w*|expectedFailure|should_panic|__test__|exit|del|#if\w*)$/i;

const isImport = (token: Node): boolean =>
  token.above(IMPORT) !== undefined || /^[^(]+= require\(/.test(statementOf(token)?.text ?? '');

/** False where the change only adds tests beside the old ones, which needs no run to clear it. */
export async function mayWeaken(file: string, before: TestCode, after: TestCode): Promise<boolean> {
  const texts = [await before.tree.read(file), await after.tree.read(file)];
  const isManifest = /^[^/]+\.(json|toml|txt|in)$/.test(file);
  if (isManifest && new Set(texts.map((text) => text && withoutDependencies(file, text))).size === 1)
    return false;
  if (RUNNER_SETTINGS.test(file)) return true;
  if (!before.tree.files.has(file)) return false;
  const [base, source] = [await before.parse(file), await after.parse(file)];
  const [oldTests, tests] = [await before.testsIn(file), await after.testsIn(file)];
  if (!base || !source || oldTests.length === 0) return true;

  const kept = new Set(await after.sourcesIn(file));
  const oldNames = new Set(oldTests.map(nameOf));
  const isShadowed = tests.filter((test) => oldNames.has(nameOf(test))).length > oldTests.length;
  if (isShadowed || (await before.sourcesIn(file)).some((text) => !kept.has(text))) return true;
  return changesBetween(rowsOf(base, []), rowsOf(source, [])).some(
    ({ added, removed }) =>
      tokensOf(added).some(({ text }) => SKIPS.test(text)) ||
      !tokensOf(rowsLackingIn(added, removed)).every(isImport),
  );
}
