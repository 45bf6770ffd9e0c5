import path from 'node:path';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { effectiveDependency, localOrigin } from '../crate-use';
import { presenceOf } from '../installed';
import { manifestIn, manifestsOver, ownManifests, type CargoManifestFile } from '../manifest/manifest';
import { readOutline, type RustOutline } from '../source/outline';
import { identifierOf, type CargoDependency } from '../../formats/cargo';

/** A dependency as code sees it. */
export interface Extern {
  dependency: CargoDependency;
  /** The folder of the manifest that declares it. */
  folder: string;
}

/** The dependencies of the packages over `folder`, nearest first. */
export const externsOver = cached((project, folder: string): Extern[] =>
  manifestsOver(project, folder).flatMap((own) => externsOf(project, own)),
);

function externsOf(project: Project, own: CargoManifestFile): Extern[] {
  return own.manifest.dependencies.map((typed) => ({
    dependency: effectiveDependency(project, own, typed),
    folder: folderOf(own.file),
  }));
}

/** Every package's dependencies, for a file that a `#[path]` attribute puts in another package. */
export const allExterns = cached((project) =>
  ownManifests(project).flatMap((own) => externsOf(project, own)),
);

/** What code calls a dependency, where that is certain. */
export function libraryOf(project: Project, extern: Extern): string | undefined {
  const { key, name, path: own } = extern.dependency;
  if (key !== name) return identifierOf(key);
  const isLocal = localOrigin(project, extern.folder, extern.dependency) !== undefined;
  const home = isLocal ? own : presenceOf(project, extern.folder, extern.dependency)?.sources;
  return home === undefined ? undefined : manifestIn(project, home)?.manifest.library;
}

/** The outlines of all Rust files under a folder, and their modules' names. */
export const outlinesUnder = cached(
  (project, folder: string): { outlines: RustOutline[]; modules: Set<string> } => {
    const prefix = folder && `${folder}/`;
    const files = project.files.filter((file) => file.endsWith('.rs') && file.startsWith(prefix));
    return {
      outlines: files.flatMap((file) => project.parsed(file, readOutline) ?? []),
      modules: new Set(
        files
          .flatMap((file) => [path.posix.basename(file, '.rs'), ...folderOf(file).split('/')])
          .map(identifierOf),
      ),
    };
  },
);
