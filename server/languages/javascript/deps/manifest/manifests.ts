import { nodeAt } from '../../../../formats/tree';
import type { Project } from '../../../../deps/project/project';
import { readSpec } from '../names';
import { binariesOf, parseManifest, type PackageManifest } from '../../formats/package-json';
import { installedPackage, type InstalledPackage } from '../installed/packages';

export function inFolder(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

/** The package.json files that govern a folder, nearest first. Use through `project.memo`. */
export function manifestsOver(project: Project, folder: string): (PackageManifest & { file: string })[] {
  return project.inAndAbove(folder, 'package.json').flatMap((file) => {
    const manifest = project.parsed(file, parseManifest);
    return manifest ? [{ ...manifest, file }] : [];
  });
}

/** The nearest declaration of a dependency. */
export function declarationOf(
  project: Project,
  folder: string,
  key: string,
): { file: string; spec: string } | undefined {
  for (const { file, dependencies } of project.memo(manifestsOver, folder)) {
    const spec = dependencies.get(key);
    if (spec !== undefined) return { file, spec };
  }
  return undefined;
}

interface OwnPackages {
  /** The manifest of each package that is developed here. */
  members: Map<string, string>;
  binaries: Set<string>;
  /** Names that some manifest takes from git, a folder or the like, and that may be private. */
  unpublished: Set<string>;
}

/**
 * Every named package in the repository counts, whatever lists it: npm, pnpm, Yarn, Lerna, Rush and Nx each
 * have their own way, and examples often sit outside the list. Use through `project.memo`.
 */
export function ownPackages(project: Project): OwnPackages {
  const own: OwnPackages = { members: new Map(), binaries: new Set(), unpublished: new Set() };
  for (const file of ['package.json', 'deno.json', 'deno.jsonc', 'jsr.json'].flatMap((name) =>
    project.filesNamed(name),
  )) {
    const { name, root, dependencies = [] } = project.parsed(file, parseManifest) ?? {};
    if (project.folders.isPassedOver(file) && /fixture|test-?data/i.test(file)) continue;
    for (const [key, spec] of dependencies)
      if (readSpec(key, spec).from === 'elsewhere') own.unpublished.add(key);
    if (!name) continue;
    own.members.set(name, file);
    const bin = nodeAt(root, 'bin');
    for (const binary of bin?.entries?.map(({ key }) => key) ?? binariesOf(name, bin?.value))
      own.binaries.add(binary);
  }
  return own;
}

/** The declared packages that are installed. Use it through `memo`. */
export function directDependencies(project: Project, folder: string): InstalledPackage[] {
  return project
    .memo(manifestsOver, folder)
    .flatMap(({ dependencies }) => [...dependencies.keys()])
    .flatMap((key) => installedPackage(project, folder, key) ?? []);
}

/** The names that installed packages require, at any depth. Use it through `memo`. */
export function requiredPackages(project: Project, folder: string): Set<string> {
  const names = new Set<string>();
  const packages = new Map(project.memo(directDependencies, folder).map((one) => [one.folder, one]));
  for (const { folder: home, fields, isLinked } of packages.values()) {
    for (const name of isLinked
      ? []
      : Object.keys({ ...(fields.dependencies ?? {}), ...(fields.peerDependencies ?? {}) })) {
      names.add(name);
      const found = installedPackage(project, home, name);
      if (found) packages.set(found.folder, found);
    }
  }
  return names;
}
