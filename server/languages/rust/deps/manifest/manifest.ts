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

/** The repository's own packages, by name and by library name. */
export const ownCrates = cached(
  (
    project,
  ): {
    packages: Map<string, string>;
    libraries: Map<string, string>;
  } => {
    const own = { packages: new Map<string, string>(), libraries: new Map<string, string>() };
    for (const file of project.filesNamed('Cargo.toml')) {
      // Cargo marks the copies that it vendors, and those come from a registry.
      const isVendored = project.isFile(path.posix.join(folderOf(file), '.cargo-checksum.json'));
      const { name, library } = (!isVendored && project.parsed(file, readManifest)) || {};
      if (name) own.packages.set(name, `A package of this repository (${file}).`);
      if (library) own.libraries.set(library, `A package of this repository (${file}).`);
    }
    return own;
  },
);
