import path from 'node:path';
import { readText } from '../../../platform/files';
import { foldersAbove, relativeInside, toPosix } from '../../../platform/paths';
import type { FileSet } from '../../../project/store';
import type { CheckInvocation } from '../../../shell/classify';
import type { RunSetup } from '../../../lab/runners/runner';
import { flagValue } from '../../../shell/flags';
import { coordinatesIn, readPom, textsNamed } from '../formats/pom';

/** A Maven project. Its folder starts at the root, which is the empty string. */
export interface Module {
  folder: string;
  artifact: string;
  /** Every artifact that its POM names: parent, dependencies and plugins. */
  uses: string[];
  /** The folders of the modules that it aggregates. */
  children: string[];
}

const known = new WeakMap<FileSet, Module[]>();

const folderAt = (...parts: string[]): string => path.posix.join(...parts, '.').replace(/^\.$/, '');

function readModule(root: string, folder: string): Module {
  const pom = readPom(readText(path.join(root, folder, 'pom.xml')) ?? '');
  const { artifact } = coordinatesIn(pom);
  return {
    folder,
    artifact,
    uses: textsNamed(pom, 'artifactId').filter((each) => each !== artifact),
    children: textsNamed(pom, 'module').map((child) => folderAt(folder, child)),
  };
}

/** POMs under a `src` folder are tests' data. */
export function modulesIn({ root, files }: RunSetup): Module[] {
  const modules =
    known.get(files) ??
    [...files.keys()]
      .filter((file) => /(^|\/)pom\.xml$/.test(file) && !/(^|\/)src\/(test|it|main)\//.test(file))
      .map((file) => readModule(root, folderAt(file, '..')));
  known.set(files, modules);
  return modules;
}

export function moduleOf(file: string, modules: Module[]): Module | undefined {
  for (const folder of foldersAbove(file)) {
    const module = modules.find((each) => each.folder === folder);
    if (module) return module;
  }
  return undefined;
}

function topOf(module: Module, modules: Module[]): Module {
  const parent = modules.find(
    ({ children, folder }) => children.includes(module.folder) && folder.length < module.folder.length,
  );
  return parent ? topOf(parent, modules) : module;
}

/**
 * A build of only some modules takes their siblings from the local repository, where they were installed with the fix.
 * This gives the modules asked for, and the options that build those siblings from source instead.
 */
export function narrowedBuild(
  { argv, directory }: CheckInvocation,
  run: RunSetup,
): { modules: Module[]; options: string[] } | undefined {
  if (argv.some((arg) => /^(-amd?|--also-make\S*|-f|--file\S*|-N|-rf)$/.test(arg))) return undefined;
  const all = modulesIn(run);
  const here = all.find(({ folder }) => folder === relativeInside(run.root, directory));
  const listed = flagValue(argv, /^(-pl|--projects)$/)?.split(',');
  if (!here) return undefined;
  const named = (name: string): Module | undefined =>
    all.find(({ folder, artifact }) =>
      name.includes(':') ? name.endsWith(`:${artifact}`) : folder === folderAt(here.folder, name),
    );
  const modules = listed?.map(named) ?? [here];
  const usesSibling = (module: Module | undefined): boolean =>
    all.some(
      (other) =>
        other.children.length === 0 && !modules.includes(other) && module?.uses.includes(other.artifact),
    );
  if (!modules.every((module) => module !== undefined) || !modules.some(usesSibling)) return undefined;
  if (listed) return { modules, options: ['--also-make'] };
  const top = topOf(here, all);
  if (top === here || here.children.length > 0) return undefined;
  const pom = toPosix(path.join(run.root, top.folder, 'pom.xml'));
  return { modules, options: ['--file', pom, '--projects', `:${here.artifact}`, '--also-make'] };
}
