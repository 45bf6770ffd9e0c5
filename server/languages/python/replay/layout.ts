import { existsSync } from 'node:fs';
import path from 'node:path';
import { testFolderOf } from '../../../change/sides';
import type { Change } from '../../../change/tree';
import type { Borrowing } from '../../../lab/language';
import { namesIn, statsOf } from '../../../platform/files';

export const MANIFEST = /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/;
export const NATIVE_SOURCE =
  /\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|pxi|rs|f|f90|cu)$|(^|\/)(setup\.py|Cargo\.toml|CMakeLists\.txt|meson\.build)$/;
export const TEST_MODULE = /(^|\/)(test_[^/]*|[^/]*_tests?|tests?)\.py$/;

const CACHE =
  /(^|\/)(\.(pytest|mypy|ruff)_cache|\.hypothesis|\.testmondata[\w-]*|\.coverage\.[^/]+|\.tox\/\.tmp)$|\.py[co]$/;

/** Code that only tests use, as far as its path tells. */
export function isTestCode(file: string): boolean {
  return (
    TEST_MODULE.test(file) || path.posix.basename(file) === 'conftest.py' || testFolderOf(file) !== undefined
  );
}

export function isEnvironment(folder: string): boolean {
  return existsSync(path.join(folder, 'pyvenv.cfg')) || existsSync(path.join(folder, 'conda-meta'));
}

export function borrowing(file: string, root: string): Borrowing | undefined {
  if (path.posix.basename(file) === '__pycache__') return 'own';
  if (CACHE.test(file)) return 'never';
  // A version file is written at install time from git's tags, and holds none of the fix.
  if (/(^|\/)(__pypackages__|\.eggs|_{1,2}version(__)?\.py)$/.test(file)) return 'dependencies';
  const mayBeFolder = !/[^/]\.[a-z]{1,4}$/.test(file) || file.endsWith('env');
  return mayBeFolder && isEnvironment(path.join(root, file)) ? 'dependencies' : undefined;
}

export const holdsPaths = (file: string): boolean =>
  /(?<!node_modules\/.*)\/(bin|Scripts)\/[^/]+$|\.(pth|egg-link)$|\/(pyvenv\.cfg|direct_url\.json|\.tox-info\.json|_+editable_[^/]*\.py)$/.test(
    file,
  );

/** An edit of Python code does not go into an extension module, unless Cython or mypyc compiles that very file. */
export function isUnaffected(output: string, { production }: Change): boolean {
  if (output.includes('.egg-info/')) return !production.some((file) => MANIFEST.test(file));
  const module = /([^/.]+)(\.[\w-]+)?\.(so|pyd)$/.exec(output)?.[1];
  const isPlainPython = (file: string): boolean =>
    file.endsWith('.py') && !NATIVE_SOURCE.test(file) && path.posix.basename(file, '.py') !== module;
  return module !== undefined && !module.endsWith('__mypyc') && production.every(isPlainPython);
}

/** An installer writes a package's RECORD last, so a file newer than every RECORD was put there afterwards. */
export function isGenerated(file: string, time: number, root: string): boolean {
  const site = /^.*\/site-packages(?=\/)/.exec(file)?.[0];
  if (site === undefined || /\.(dist|egg)-info\/|\.pth$/.test(file)) return false;
  const folder = path.join(root, site);
  return namesIn(folder)
    .filter((name) => name.endsWith('.dist-info'))
    .every((name) => (statsOf(path.join(folder, name, 'RECORD'))?.mtimeMs ?? 0) < time);
}

/** The environments in `folder` (absolute), its own first, then those of tox and nox. */
export function environmentsIn(folder: string): string[] {
  return ['', '.tox', '.nox', '.pixi/envs']
    .flatMap((parent) => namesIn(path.join(folder, parent)).map((name) => path.join(folder, parent, name)))
    .filter(isEnvironment);
}

/** The folders that hold a manifest, and the root. Those of test fixtures don't count. */
export function projectFolders(files: Iterable<string>): string[] {
  const manifests = [...files].filter((file) => MANIFEST.test(file) && !testFolderOf(file));
  return [...new Set(['.', ...manifests.map((file) => path.posix.dirname(file))])];
}
