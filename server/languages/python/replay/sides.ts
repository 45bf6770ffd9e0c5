import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { testFolderOf } from '../../../change/sides';
import type { Tree } from '../../../change/tree';
import { tomlOf, valueAt, withValue } from '../../../formats/toml-values';
import { holdsDoctests, mergeDoctests } from './doctests';
import { isTestCode, TEST_MODULE } from './layout';

const RUNNER_FILE =
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.toml|noxfile\.py|\.coveragerc|run_?tests\.py|settings[_/]test(s|ing)?\.py|(requirements[-_./](dev|tests?|testing)|(dev|tests?)[-_]requirements)\.(txt|in))$|\.ambr$|(^|\/)cassettes\/.*\.ya?ml$/;
const SETTINGS_FILE = /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini)$/;
const TEST_KEYS = [
  'dependency-groups',
  ...['test', 'tests', 'testing', 'dev'].map((extra) => `project.optional-dependencies.${extra}`),
  ...['pytest', 'pytest_env', 'coverage', 'tox', 'poe', 'taskipy', 'inline-snapshot'].map(
    (tool) => `tool.${tool}`,
  ),
  ...['poetry', 'uv', 'pdm', 'rye'].map((manager) => `tool.${manager}.dev-dependencies`),
  ...['poetry.group', 'hatch.envs', 'pdm.scripts', 'rye.scripts'].map((key) => `tool.${key}`),
].map((key) => key.split('.'));
const TEST_SECTION = /^\[(tool:pytest|pytest|coverage:|tox\b|testenv\b|pkgenv|nosetests|gh\b)/;

/** `ab_test.py` or `test_runner.py` may be part of the product. It is, if production code near it imports it. */
async function isImportedByProduction(file: string, candidate: Tree): Promise<boolean> {
  const { dir, name } = path.posix.parse(file);
  const imports = new RegExp(String.raw`^\s*(from|import) .*\b${name.replace(/\W/g, '_')}\b`, 'm');
  const neighbours = [...candidate.files.keys()].filter(
    (other) => other.endsWith('.py') && path.posix.parse(other).dir === dir && !isTestCode(other),
  );
  for (const other of neighbours) if (imports.test((await candidate.read(other)) ?? '')) return true;
  return false;
}

export async function testSideReason(file: string, candidate: Tree): Promise<string | undefined> {
  if (RUNNER_FILE.test(file)) return "part of a test runner's set-up";
  if (/\.(rst|md|txt|doctest)$/.test(file))
    return holdsDoctests(await candidate.read(file)) ? 'holds doctests' : undefined;
  if (!TEST_MODULE.test(file)) return undefined;
  const text = await candidate.read(file);
  const hasTests =
    text === undefined || /^\s*(async )?def test|^(from|import) (pytest|unittest)\b/m.test(text);
  if (hasTests && (testFolderOf(file) || /\bassert|\braises\b/.test(text ?? 'assert')))
    return 'named like a test';
  return testFolderOf(file) || (await isImportedByProduction(file, candidate))
    ? undefined
    : 'named like a test';
}

export const mayHoldBothSides = (file: string): boolean => SETTINGS_FILE.test(file) || file.endsWith('.py');

function mergeToml(base: string | undefined, candidate: string | undefined): string | undefined {
  const [before, after] = [tomlOf(base), tomlOf(candidate)];
  if (!before || !after) return base;
  const changed = TEST_KEYS.filter((keys) => !isDeepStrictEqual(valueAt(before, keys), valueAt(after, keys)));
  const merged =
    changed.reduce<unknown>((table, keys) => withValue(table, keys, valueAt(after, keys)), before) ?? {};
  if (isDeepStrictEqual(merged, after)) return candidate;
  return changed.length === 0 ? base : stringify(merged, { numbersAsFloat: true });
}

function mergeSections(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): string | undefined {
  // In tox.ini a section of any name may be referred to, so only the linters' are known not to be the tests'.
  const isForTests = (section: string): boolean =>
    file.endsWith('tox.ini')
      ? !/^\[(flake8|py(code|doc)style|pep8|isort|mypy)/.test(section)
      : TEST_SECTION.test(section);
  const part = (text: string | undefined = '', forTests: boolean): string =>
    text
      .split(/^(?=\[)/m)
      .filter((section) => section.trim() && isForTests(section) === forTests)
      .map((section) => `${section.trimEnd()}\n`)
      .join('\n');
  if (part(base, false) === part(candidate, false)) return candidate;
  return part(base, true) === part(candidate, true) ? base : `${part(base, false)}\n${part(candidate, true)}`;
}

export async function mergeTestSide(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): Promise<string | undefined> {
  if (file.endsWith('.toml')) return mergeToml(base, candidate);
  if (!file.endsWith('.py')) return mergeSections(file, base, candidate);
  return base === undefined || candidate === undefined ? base : mergeDoctests(base, candidate);
}
