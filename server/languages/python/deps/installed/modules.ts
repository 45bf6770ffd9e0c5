import path from 'node:path';
import { cached, type Project } from '../../../../deps/project/project';
import { grouped } from '../../../../formats/maps';

/** A module on disk. */
export interface ModuleFiles {
  /** Its code, or a package's `__init__`. A namespace package has none. */
  source?: string;
  /** It is compiled or has only stubs, so its names can't be read. */
  isOpaque: boolean;
  /** A package's folders, which hold its submodules. */
  folders: string[];
}

const MODULE_FILE = /^(\w+)\.(?:py[icw]?|pyx|(?:[\w-]+\.)?(?:so|pyd|dylib))$/;

/** The files and folders in a folder that can be imported, by module name. */
export const modulesIn = cached((project, folder: string): Map<string, string[]> => {
  const named = project.list(folder).map((entry) => [MODULE_FILE.exec(entry)?.[1] ?? entry, entry] as const);
  return grouped(named.filter(([name]) => !name.includes('.')));
});

function codeAmong(folder: string, entries: string[]): Omit<ModuleFiles, 'folders'> | undefined {
  const files = entries.filter((entry) => entry.includes('.'));
  const source = files.find((entry) => entry.endsWith('.py'));
  return files.length > 0 ? { source: source && path.join(folder, source), isOpaque: !source } : undefined;
}

/** Finds a module as Python does: a package before a file, and a namespace only when there is neither. */
export function findModule(project: Project, folders: string[], name: string): ModuleFiles | undefined {
  const portions: string[] = [];
  for (const folder of folders) {
    const entries = modulesIn(project, folder).get(name) ?? [];
    const inner = path.join(folder, name);
    const isFolder = entries.includes(name) && project.isFolder(inner);
    const opening = isFolder && codeAmong(inner, modulesIn(project, inner).get('__init__') ?? []);
    if (opening) return { ...opening, folders: [inner] };
    const file = codeAmong(folder, entries);
    if (file) return { ...file, folders: [] };
    if (isFolder) portions.push(inner);
  }
  return portions.length > 0 ? { isOpaque: false, folders: portions } : undefined;
}

export function findDotted(
  project: Project,
  roots: string[],
  [first = '', ...rest]: string[],
): ModuleFiles | undefined {
  return rest.reduce(
    (parent, name) => parent && findModule(project, parent.folders, name),
    findModule(project, roots, first),
  );
}

export function isNamespace({ source, isOpaque }: ModuleFiles): boolean {
  return !source && !isOpaque;
}

/** The `.pyi` file that a package ships for one of its modules. */
export function stubOf(project: Project, roots: string[], dotted: string[]): string | undefined {
  return roots
    .map((root) => path.join(root, ...dotted))
    .flatMap((base) => [path.join(base, '__init__.pyi'), `${base}.pyi`])
    .find((file) => project.isFile(file));
}
