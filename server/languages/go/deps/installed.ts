import path from 'node:path';
import type { Project } from '../../../deps/project/project';
import type { Build, RequiredModule } from './build';
import { escaped } from './paths';
import { moduleCache } from './settings';
import { declarationsIn } from './source';

/** What a package exports, on any platform. */
export interface Exports {
  /** The name that importers know it by. */
  packageName: string;
  names: ReadonlySet<string>;
}

/** A sentence on where the module is known from, if it is. Without a version, any will do. */
export function presenceOf(
  project: Project,
  build: Build,
  module: string,
  version?: string,
): string | undefined {
  const record = build.recordOf(module, version);
  if (record) return `Listed in ${record}.`;
  const cache = moduleCache(project);
  const downloads = project.list(path.join(cache, 'cache', 'download', escaped(module), '@v'));
  const unpacked = project.list(path.dirname(path.join(cache, escaped(module))));
  const base = `${escaped(path.posix.basename(module))}@`;
  const isCached = version
    ? downloads.includes(`${escaped(version)}.mod`) || unpacked.includes(base + escaped(version))
    : downloads.some((name) => name.endsWith('.mod')) || unpacked.some((name) => name.startsWith(base));
  return isCached ? 'In the module cache.' : undefined;
}

/** The folder of exactly this version in the module cache, once it is unpacked in full. */
export function cachedFolder(project: Project, { module, version = '' }: RequiredModule): string | undefined {
  const cache = moduleCache(project);
  const folder = path.join(cache, escaped(`${module}@${version}`));
  const marker = path.join(cache, 'cache', 'download', escaped(`${module}/@v/${version}.partial`));
  return project.isFolder(folder) && !project.isFile(marker) ? folder : undefined;
}

export function holdsPackage(project: Project, folder: string): boolean {
  return project.list(folder).some((name) => name.endsWith('.go'));
}

function readExports(project: Project, folder: string): Exports | undefined {
  const files = project.list(folder);
  // SWIG adds declarations at build time.
  if (files.some((name) => /\.swig(cxx)?$/.test(name))) return undefined;
  const declarations = files
    .filter((name) => name.endsWith('.go') && !name.endsWith('_test.go'))
    .map((name) => declarationsIn(project.skim(path.join(folder, name)) ?? ''))
    .filter(({ packageName = 'main' }) => !/^(main|documentation|ignore)$/.test(packageName));
  const [packageName, another] = new Set(declarations.map((one) => one.packageName));
  if (!packageName || another) return undefined;
  return { packageName, names: new Set(declarations.flatMap(({ names }) => names)) };
}

/** The module cache never changes, so what was read there outlives any edit. */
const cachedExports = new Map<string, Exports | undefined>();

export function exportsOf(project: Project, folder: string): Exports | undefined {
  if (!folder.startsWith(moduleCache(project))) return project.memo(readExports, folder);
  if (!cachedExports.has(folder)) cachedExports.set(folder, readExports(project, folder));
  return cachedExports.get(folder);
}
