import path from 'node:path';
import { readToml } from '../../../../formats/toml';
import {
  entriesAt,
  nodeAt,
  stringAt,
  type DataDocument,
  type DataEntry,
  type DataNode,
} from '../../../../formats/tree';
import { folderOf, type Project } from '../../../../deps/project/project';
import { identifierOf } from '../names';
import type { Range } from '../../../../formats/positions';

/** An entry of a dependency table. The range covers the package's name. */
export interface Dependency extends Range {
  /** Its key, which code uses when it is renamed. */
  key: string;
  name: string;
  version?: Range & { text: string };
  path?: string;
  isGit?: boolean;
  /** The name of a registry other than the public one, or its address. */
  registry?: string;
  isInherited?: boolean;
}

export interface Manifest extends DataDocument {
  name?: string;
  /** What code calls its library. */
  library?: string;
  dependencies: Dependency[];
  /** `[workspace.dependencies]`. */
  shared: Dependency[];
}

export interface ManifestFile {
  file: string;
  manifest: Manifest;
}

const TABLES = [
  'dependencies',
  'dev-dependencies',
  'build-dependencies',
  'dev_dependencies',
  'build_dependencies',
];

function dependencyOf({ key, keyRange, node }: DataEntry): Dependency {
  const { start, end } = nodeAt(node, 'package') ?? keyRange;
  const wanted = nodeAt(node, 'version') ?? node;
  return {
    key,
    name: stringAt(node, 'package') ?? key,
    start,
    end,
    version:
      typeof wanted.value === 'string'
        ? { start: wanted.start, end: wanted.end, text: wanted.value }
        : undefined,
    path: stringAt(node, 'path'),
    isGit: nodeAt(node, 'git') !== undefined,
    registry: stringAt(node, 'registry') ?? stringAt(node, 'registry-index'),
    isInherited: nodeAt(node, 'workspace')?.value === true,
  };
}

export function readManifest(text: string): Manifest {
  const { root, fault } = readToml(text);
  const owners = [root, ...entriesAt(root, 'target').map(({ node }) => node)];
  const name = stringAt(root, 'package', 'name');
  return {
    root,
    fault,
    name,
    library: stringAt(root, 'lib', 'name') ?? (name && identifierOf(name)),
    dependencies: owners
      .flatMap((owner) => TABLES.flatMap((table) => entriesAt(owner, table)))
      .map(dependencyOf),
    shared: entriesAt(root, 'workspace', 'dependencies').map(dependencyOf),
  };
}

/** The packages that `[patch]` and `[replace]` take from elsewhere, in a manifest or in Cargo's configuration. */
export function patchedIn(root: DataNode | undefined): string[] {
  const patches = entriesAt(root, 'patch').flatMap(({ node }) => entriesAt(node).map(dependencyOf));
  return [
    ...patches.map(({ name }) => name),
    ...entriesAt(root, 'replace').map(({ key }) => key.replace(/.*#|[:@].*/g, '')),
  ];
}

export function manifestIn(project: Project, folder: string): ManifestFile | undefined {
  const file = path.posix.join(folder, 'Cargo.toml');
  const manifest = project.parsed(file, readManifest);
  return manifest && { file, manifest };
}

/** The manifests in `folder` and above it, nearest first. Use it through `memo`. */
export function manifestsOver(project: Project, folder: string): ManifestFile[] {
  return project
    .inAndAbove(folder, 'Cargo.toml')
    .flatMap((file) => manifestIn(project, folderOf(file)) ?? []);
}

/** The root of a manifest's workspace. One that doesn't parse may be it. */
export function workspaceOf(project: Project, own: ManifestFile): ManifestFile | undefined {
  const named = stringAt(own.manifest.root, 'package', 'workspace');
  if (named !== undefined) return manifestIn(project, path.posix.join(folderOf(own.file), named));
  return [own, ...project.memo(manifestsOver, folderOf(own.file))].find(
    ({ manifest }) => manifest.fault ?? nodeAt(manifest.root, 'workspace'),
  );
}

/** The repository's own packages, by name and by library name. Use it through `memo`. */
export function ownCrates(project: Project): {
  packages: Map<string, string>;
  libraries: Map<string, string>;
} {
  const own = { packages: new Map<string, string>(), libraries: new Map<string, string>() };
  for (const file of project.filesNamed('Cargo.toml')) {
    // Cargo marks the copies that it vendors, and those come from a registry.
    const isVendored = project.isFile(path.posix.join(folderOf(file), '.cargo-checksum.json'));
    const { name, library } = (!isVendored && project.parsed(file, readManifest)) || {};
    if (name) own.packages.set(name, `A package of this repository (${file}).`);
    if (library) own.libraries.set(library, `A package of this repository (${file}).`);
  }
  return own;
}
