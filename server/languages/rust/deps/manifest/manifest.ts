import path from 'node:path';
import { nodeAt, stringAt } from '../../../../formats/tree';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { readManifest, type CargoManifest } from '../../formats/cargo';

export interface CargoManifestFile {
  file: string;
  manifest: CargoManifest;
}

export function manifestIn(project: Project, folder: string): CargoManifestFile | undefined {
  const file = path.posix.join(folder, 'Cargo.toml');
  const manifest = project.parsed(file, readManifest);
  return manifest && { file, manifest };
}

/** The manifests in `folder` and above it, nearest first. */
export const manifestsOver = cached((project, folder: string): CargoManifestFile[] =>
  project.inAndAbove(folder, 'Cargo.toml').flatMap((file) => manifestIn(project, folderOf(file)) ?? []),
);

/** The root of a manifest's workspace. One that doesn't parse may be it. */
export function workspaceOf(project: Project, own: CargoManifestFile): CargoManifestFile | undefined {
  const named = stringAt(own.manifest.root, 'package', 'workspace');
  if (named !== undefined) return manifestIn(project, path.posix.join(folderOf(own.file), named));
  return [own, ...manifestsOver(project, folderOf(own.file))].find(
    ({ manifest }) => manifest.fault ?? nodeAt(manifest.root, 'workspace'),
  );
}

/** The manifest of each of the repository's own packages. Cargo marks the copies that it vendors from a registry. */
export const ownManifests = cached((project): CargoManifestFile[] =>
  project
    .filesNamed('Cargo.toml')
    .filter((file) => !project.isFile(path.posix.join(folderOf(file), '.cargo-checksum.json')))
    .flatMap((file) => manifestIn(project, folderOf(file)) ?? []),
);

/** A sentence on the repository's own package that has this name, or this library name. */
export function ownCrate(project: Project, field: 'name' | 'library', name: string): string | undefined {
  const own = ownManifests(project).findLast(({ manifest }) => manifest[field] === name);
  return own && `A package of this repository (${own.file}).`;
}
