import path from 'node:path';
import type { Project } from '../../../deps/project/project';
import type { GoFileContext, RequiredModule } from './build';
import { escaped } from './paths';
import { moduleCache } from './settings';

/** A sentence on where the module is known from, if it is. Without a version, any will do. */
export function presenceOf(
  { project, build }: GoFileContext,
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
