import { existsSync } from 'node:fs';
import path from 'node:path';
import { SYSTEM } from '../../../platform/system';
import type { TestDefinition } from '../../../change/language';
import type { Tree } from '../../../change/tree';
import { namesIn, readText } from '../../../platform/files';
import { foldersAbove, toPosix } from '../../../platform/paths';
import { quote } from '../../../shell/words';
import { environmentsIn, isTestCode, TEST_MODULE } from './layout';
import { usesPoetry } from './managers';

const PROJECT_FILES = [
  'pyproject.toml',
  'setup.py',
  'setup.cfg',
  'pytest.ini',
  'tox.ini',
  'manage.py',
  'Pipfile',
];
const NAMING_PYTEST = [...PROJECT_FILES, 'requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'];

const isProject = (folder: string): boolean =>
  PROJECT_FILES.some((name) => existsSync(path.join(folder, name)));

/** How to start the project's Python from `folder`. An environment may also lie at the root of a workspace. */
export function interpreterFor(folder: string, root: string): string {
  const environments = [folder, root].flatMap(environmentsIn);
  const binaries = environments.flatMap((each) =>
    ['bin/python', 'Scripts/python.exe', 'python.exe'].map((name) => path.join(each, name)),
  );
  const own = binaries.find((binary) => !/\.tox.\.pkg/.test(binary) && existsSync(binary));
  if (own) return quote(toPosix(path.relative(folder, own)));
  if (usesPoetry(folder) && existsSync(path.join(folder, 'poetry.lock'))) return 'poetry run python';
  return existsSync(path.join(folder, 'Pipfile.lock')) ? 'pipenv run python' : SYSTEM.python;
}

/** pytest runs unittest's tests too, but is taken only where the project or the tests show that it is there. */
function runnerFor(folder: string, testFiles: string[]): 'pytest' | 'django' | 'unittest' {
  const isNamed =
    ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some((name) => existsSync(path.join(folder, name))) ||
    NAMING_PYTEST.some((name) => /\bpytest\b/.test(readText(path.join(folder, name)) ?? ''));
  const needsPytest = (file: string): boolean =>
    /^(import pytest|from pytest |(async )?def test|class Test\w*:)/m.test(
      readText(path.join(folder, file)) ?? '',
    );
  if (isNamed || testFiles.some(needsPytest)) return 'pytest';
  return existsSync(path.join(folder, 'manage.py')) ? 'django' : 'unittest';
}

function lineFor(folder: string, root: string, files: string[], test?: TestDefinition): string {
  const runner = runnerFor(folder, files);
  const titles = test?.titles ?? [];
  const targets = files.map((file) =>
    runner === 'pytest'
      ? [file, ...titles].join('::')
      : [...file.replace(/\.py$/, '').split('/'), ...titles].join('.'),
  );
  const start = runner === 'django' ? 'manage.py test' : `-m ${runner}`;
  return [interpreterFor(folder, root), start, ...targets.map(quote)].join(' ');
}

export function commandFor(root: string, files: string[], test?: TestDefinition): string | undefined {
  const holdsTests = (file: string): boolean =>
    file.endsWith('.py') &&
    (test !== undefined ||
      (isTestCode(file) &&
        !file.endsWith('conftest.py') &&
        /^\s*(async )?def test/m.test(readText(path.join(root, file)) ?? '')));
  const groups = new Map<string, string[]>();
  for (const file of files.filter(holdsTests)) {
    const folder = foldersAbove(file).find((each) => isProject(path.join(root, each))) ?? '';
    groups.set(folder, [...(groups.get(folder) ?? []), path.posix.relative(folder, file)]);
  }
  const lines = [...groups].map(([folder, own]) => {
    const line = lineFor(path.join(root, folder), root, own, test);
    return folder ? `(cd ${quote(folder)} && ${line})` : line;
  });
  return lines.join(' && ') || undefined;
}

export function projectCommand(folder: string): string | undefined {
  const testFiles = ['', 'tests', 'test'].flatMap((parent) =>
    namesIn(path.join(folder, parent)).flatMap((name) =>
      TEST_MODULE.test(name) ? path.posix.join(parent, name) : [],
    ),
  );
  const runner = runnerFor(folder, testFiles);
  if (testFiles.length === 0 && (runner === 'unittest' || !isProject(folder))) return undefined;
  const python = interpreterFor(folder, folder);
  if (runner !== 'unittest') return `${python} ${runner === 'django' ? 'manage.py test' : '-m pytest'}`;
  // Discovery from the top enters only packages.
  const start = path.posix.dirname(testFiles[0] ?? '');
  const isFound = start === '.' || existsSync(path.join(folder, start, '__init__.py'));
  return `${python} -m unittest${isFound ? '' : ` discover -s ${start}`}`;
}

/** An extension module that was built in place. Setuptools overlooks changed headers, so it is told to build all. */
export function buildStep(output: string, candidate: Tree): { directory: string; line: string } | undefined {
  if (!/\.(so|pyd)$/.test(output)) return undefined;
  const directory = foldersAbove(output).find((each) =>
    candidate.files.has(path.posix.join(each, 'setup.py')),
  );
  const line = `PATH="$PWD/.venv/bin:$PWD/venv/bin:$PATH" ${SYSTEM.python} setup.py -q build_ext --inplace --force`;
  return directory === undefined ? undefined : { directory, line };
}
