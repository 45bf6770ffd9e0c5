import path from 'node:path';
import type { Project } from '../../../../deps/project/project';
import type { Environment } from '../installed/environment';
import { outlineOf } from '../installed/outline';
import { homesOf } from '../installed/home';
import { findDotted, findModule, isNamespace, modulesIn } from '../installed/modules';
import { sitesOf } from '../installed/site';
import type { MemberStep, PythonLibrary } from './members';
import { namesOfModuleWithout } from '../installed/module-names';

/** Whether the package or one above it may register modules that are no files, itself or through a helper. */
function hasImportHooks(project: Project, roots: string[], dotted: string[]): boolean {
  return dotted.some((_, at) => {
    const { source, folders = [] } = findDotted(project, roots, dotted.slice(0, at + 1)) ?? {};
    const helpers = folders.flatMap((folder) => project.list(folder).map((name) => path.join(folder, name)));
    const addsFinder = (file: string): boolean =>
      file.endsWith('.py') && /\bmeta_path\.(append|insert)/.test(project.read(file) ?? '');
    return outlineOf(project, source)?.hasImportHooks || helpers.some(addsFinder);
  });
}

function stepInto(
  project: Project,
  roots: string[],
  dotted: string[],
  name: string,
  isImport: boolean,
): MemberStep {
  const owner = findDotted(project, roots, dotted);
  if (!owner) return 'other';
  const outline = outlineOf(project, owner.source);
  const isSubmodule = findModule(project, owner.folders, name) !== undefined;
  if (isImport) {
    // Another distribution, which is not installed, may add to a namespace.
    if (isSubmodule || !outline || outline.names.has(name))
      return isSubmodule && !outline?.hasImportHooks ? 'module' : 'other';
    const known = owner.folders.flatMap((folder) => [...modulesIn(project, folder).keys()]);
    const isListed = new RegExp(`["'.]${name}["']`).test(project.read(owner.source ?? '') ?? '');
    return isListed || hasImportHooks(project, roots, dotted) ? 'other' : { known };
  }
  const isRebound = outline?.names.has(name) && !(isSubmodule && outline.submodules.has(name));
  if (isRebound || name.startsWith('__')) return 'other';
  // A star import or a lazy loader may bind the submodule's name to a function inside it.
  if (isSubmodule)
    return isNamespace(owner) || (outline && !outline.isDynamic && outline.stars.length === 0)
      ? 'module'
      : 'other';
  const known = namesOfModuleWithout(project, roots, dotted, name);
  return known ? { known } : 'other';
}

/** The installed files behind a top-level module; nothing if the environment lacks it. */
export function installedLibrary(
  project: Project,
  environment: Environment | undefined,
  module: string,
): PythonLibrary | undefined {
  const sites = sitesOf(project, environment);
  const roots = sites.flatMap((site) => site.roots);
  const isHooked = sites.some(({ hooked }) => hooked.has(module));
  if (!isHooked && !findModule(project, roots, module)) return undefined;
  return {
    describe: (dotted) => `The installed "${dotted.join('.')}"`,
    homesOf: (name) => homesOf(project, roots, module, name),
    step: (dotted, name, isImport) => (isHooked ? 'other' : stepInto(project, roots, dotted, name, isImport)),
  };
}
