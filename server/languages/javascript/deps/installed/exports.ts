// What the code of an installed package exports. Its types are left to TypeScript's checker.
import { init } from 'es-module-lexer';
import { cached, type Project } from '../../../../deps/project/project';
import { directDependencies } from '../manifest/manifests';
import { entryFiles, filesOf, modulesOf } from './entries';
import { readCodeExports } from './file-exports';
import type { InstalledPackage } from './packages';

/** Beyond this many files, a package's exports count as unknown. */
const MOST_FILES = 1500;
/** A package with more modules than this has one for each function, and its main module exports them all. */
const MOST_MODULES = 200;

const isCode = (file: string): boolean => /\.[cm]?js$/.test(file);

/** All names that a file exports, following wholesale re-exports. Returns undefined if reading can't tell. */
const namesOf = cached((project, entry: string): Set<string> | undefined => {
  const names = new Set<string>();
  const files = new Set([entry]);
  for (const file of files) {
    const found = isCode(file) ? project.parsed(file, readCodeExports) : undefined;
    if (!found || found.isOpen || files.size > MOST_FILES) return undefined;
    for (const name of found.names) names.add(name);
    for (const specifier of found.passesOn) {
      const targets = filesOf(project, file, specifier).filter((one) => !/\.[cm]?tsx?$/.test(one));
      if (targets.length === 0) return undefined;
      for (const target of targets) files.add(target);
    }
  }
  return names;
});

interface ExportTable {
  lacks(name: string): boolean;
  /** Real names, for suggestions. */
  known(): Iterable<string>;
  /** The other module of this package, or of a related dependency, that does export the name, if there is one. */
  homesOf(name: string): string[];
}

/** The exports of one module of a package that is imported from `folder`. Nothing is read until a name is asked for. */
export async function exportTable(
  project: Project,
  folder: string,
  installed: InstalledPackage,
  subpath: string,
): Promise<ExportTable> {
  await init();
  const builds = entryFiles(project, installed, subpath).filter(isCode);
  const inBuild = (file: string): Set<string> | undefined => namesOf(project, file);
  const lacks = (name: string): boolean =>
    builds.length > 0 && builds.every((file) => inBuild(file)?.has(name) === false);
  const homesOf = (name: string): string[] => {
    // As react-dom is to react, and @angular/common to @angular/core.
    const family = (one: InstalledPackage): string | undefined => one.name?.split(/[-/]/)[0];
    const related = directDependencies(project, folder).filter((one) => family(one) === family(installed));
    for (const one of new Set([installed, ...related])) {
      const modules = modulesOf(project, one)
        .sort((a, b) => a.length - b.length)
        .slice(0, MOST_MODULES);
      const home = modules.find((module) =>
        entryFiles(project, one, module).some((file) => inBuild(file)?.has(name)),
      );
      if (home !== undefined) return one === installed && home === subpath ? [] : [`${one.name}${home}`];
    }
    return [];
  };
  return { lacks, homesOf, known: () => builds.map(inBuild).find(Boolean) ?? [] };
}
