import path from 'node:path';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { normalise } from '../../formats/names';
import type { PythonManifest } from '../../formats/model';
import { readRequirementsFile } from '../../formats/requirements-file';
import { readerByName, type ManifestReader } from '../../formats/readers';
import { readPipfileLock, readTomlLock, type Versions } from '../../formats/lockfiles';

export interface PythonManifestFile {
  file: string;
  /** The folder whose code it speaks for. */
  home: string;
  manifest: PythonManifest;
}

/** The project's path of a file that `from` includes. */
function includedPath(from: string, typed: string): string {
  return path.posix.join(folderOf(from), typed.replace(/^file:/, '').replaceAll('\\', '/'));
}

export const allManifests = cached((project): Map<string, PythonManifestFile> => {
  const found = new Map<string, PythonManifestFile>();
  const add = (file: string, home: string, reader: ManifestReader): void => {
    const manifest = found.has(file) ? undefined : project.parsed(file, reader);
    if (manifest) found.set(file, { file, home, manifest });
  };
  for (const file of project.files) {
    const reader = /\.(toml|cfg|ya?ml|txt|in|pip)$|(setup\.py|Pipfile)$/i.test(file) && readerByName(file);
    if (reader && !project.folders.isPassedOver(file))
      add(file, folderOf(file).replace(/(^|\/)requirements?$/i, ''), reader);
  }
  // A map's iterator also reaches the entries that are added on the way.
  for (const { file, home, manifest } of found.values())
    for (const typed of manifest.includes) add(includedPath(file, typed), home, readRequirementsFile);
  return found;
});

/** How to read a file that is a manifest by its name, or because one includes it. */
export function readerOf(project: Project, file: string): ManifestReader | undefined {
  return (
    readerByName(file) ??
    (/\.(txt|in|pip)$/.test(file) && allManifests(project).has(file) ? readRequirementsFile : undefined)
  );
}

/** The manifests that speak for code in `folder`, nearest first. */
export const manifestsOver = cached((project, folder: string): PythonManifestFile[] => {
  const isMain = ({ file }: PythonManifestFile): number =>
    Number(/(^|\/)requirements\.txt$|pyproject\.toml$/.test(file));
  return [...allManifests(project).values()]
    .filter(({ home }) => home === '' || `${folder}/`.startsWith(`${home}/`))
    .sort((a, b) => b.home.length - a.home.length || isMain(b) - isMain(a));
});

/** The file with those that it includes or that include it, near or far: pip reads them as one. */
export function installedTogether(project: Project, own: PythonManifestFile): PythonManifestFile[] {
  const all = [...allManifests(project).values()].filter(({ file }) => file !== own.file);
  const includes = (outer: PythonManifestFile, inner: PythonManifestFile): boolean =>
    outer.manifest.includes.some((typed) => includedPath(outer.file, typed) === inner.file);
  const together = new Set([own]);
  for (const inner of together) for (const outer of all) if (includes(outer, inner)) together.add(outer);
  for (const outer of together) for (const inner of all) if (includes(outer, inner)) together.add(inner);
  return [...together];
}

/** A sentence for each distribution that the repository builds, by normalised name. */
export const ownDistributions = cached(
  (project): Map<string, string> =>
    new Map(
      [...allManifests(project).values()].flatMap(({ file, manifest: { name } }) =>
        name ? [[normalise(name), `A distribution of this repository (${file}).`] as const] : [],
      ),
    ),
);

/** The lockfiles in `folder` and above it, nearest first. */
export const locksOver = cached((project, folder: string): { file: string; versions: Versions }[] =>
  project
    .inAndAbove(folder, 'uv.lock', 'poetry.lock', 'pdm.lock', 'pylock.toml', 'Pipfile.lock')
    .flatMap((file) => {
      const versions = project.parsed(file, file.endsWith('Pipfile.lock') ? readPipfileLock : readTomlLock);
      return versions ? { file, versions } : [];
    }),
);
