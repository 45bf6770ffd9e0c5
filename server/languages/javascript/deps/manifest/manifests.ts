import { nodeAt } from '../../../../formats/tree';
import { cached, type Project } from '../../../../deps/project/project';
import { readSpec, type Spec } from '../names';
import { binariesOf, parseManifest, type PackageManifest } from '../../formats/package-json';
import { installedPackage, type InstalledPackage } from '../installed/packages';

/** The package.json files that govern a folder, nearest first. */
export const manifestsOver = cached((project, folder: string): (PackageManifest & { file: string })[] =>
  project.inAndAbove(folder, 'package.json').flatMap((file) => {
    const manifest = project.parsed(file, parseManifest);
    return manifest ? [{ ...manifest, file }] : [];
  }),
);

/** The dependencies of those manifests, nearest first. */
export function declaredOver(project: Project, folder: string): [key: string, spec: string][] {
  return manifestsOver(project, folder).flatMap(({ dependencies }) => [...dependencies]);
}

/** Where the nearest declaration of a dependency takes it from. */
export function declarationOf(project: Project, folder: string, key: string): Spec | undefined {
  const spec = manifestsOver(project, folder)
    .find(({ dependencies }) => dependencies.has(key))
    ?.dependencies.get(key);
  return spec === undefined ? undefined : readSpec(key, spec);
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
 * have their own way, and examples often sit outside the list.
 */
export const ownPackages = cached((project): OwnPackages => {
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
});

/** The declared packages that are installed. */
export const directDependencies = cached((project, folder: string): InstalledPackage[] =>
  declaredOver(project, folder).flatMap(([key]) => installedPackage(project, folder, key) ?? []),
);

/** The names that installed packages require, at any depth. */
export const requiredPackages = cached((project, folder: string): Set<string> => {
  const names = new Set<string>();
  const packages = new Map(directDependencies(project, folder).map((one) => [one.folder, one]));
  for (const { folder: home, fields, isLinked } of packages.values()) {
    if (isLinked) continue;
    for (const name of Object.keys({ ...(fields.dependencies ?? {}), ...(fields.peerDependencies ?? {}) })) {
      names.add(name);
      const found = installedPackage(project, home, name);
      if (found) packages.set(found.folder, found);
    }
  }
  return names;
});
