import { realpathSync } from 'node:fs';
import path from 'node:path';
import satisfies from 'semver/functions/satisfies';
import type { Change, Tree } from '../../../change/tree';
import type { Doubt } from '../../../lab/language';
import type { RunSetup } from '../../../lab/runners/runner';
import { linkTo } from '../../../platform/copies';
import { namesIn, readText, remove, statsOf } from '../../../platform/files';
import { foldersAbove, relativeInside } from '../../../platform/paths';
import { LOCK_READERS, type Lock } from '../formats/lockfiles';
import { manifestOf } from '../formats/package-json';

/** The folder of an installed copy of this package, as seen from `file`. A link into the workspace is no copy. */
function installedCopy(root: string, file: string, name: string): string | undefined {
  for (const folder of foldersAbove(file)) {
    try {
      const real = relativeInside(root, realpathSync.native(path.join(root, folder, 'node_modules', name)));
      return real === undefined
        ? path.posix.join(folder, 'node_modules', name)
        : real.includes('node_modules/')
          ? real
          : undefined;
    } catch {
      continue;
    }
  }
  return undefined;
}

/** Node.js also looks for packages in the folders above the project, so the nearest of those is linked above the sandbox. */
export function linkPackagesAbove({ root, projectRoot }: RunSetup): void {
  const link = path.join(path.dirname(root), 'node_modules');
  if (link === root) return;
  remove(link);
  const [packages] = packagesAbove(projectRoot);
  if (packages) linkTo(packages, link, packages);
}

/** The `node_modules` folders above the project, nearest first. */
export function packagesAbove(folder: string): string[] {
  const parent = path.dirname(folder);
  const packages = path.join(parent, 'node_modules');
  return parent === folder ? [] : [...(statsOf(packages) ? [packages] : []), ...packagesAbove(parent)];
}

/** The files by which a load of the package shows. */
function entryFiles(root: string, folder: string): string[] {
  const inside = (inner: string): string[] =>
    namesIn(path.join(root, inner)).map((name) => `${inner}/${name}`);
  return ['', '/dist', '/lib', '/src']
    .flatMap((inner) => inside(folder + inner))
    .filter((file) => /\.[cm]?js$/.test(file))
    .concat(`${folder}/package.json`);
}

const manifestsIn = ({ files }: Tree): string[] =>
  [...files.keys()].filter((file) => path.posix.basename(file) === 'package.json');

const runtimeDependencies = (text: string | undefined): Record<string, unknown> => {
  const { dependencies, optionalDependencies } = manifestOf(text);
  return { ...(optionalDependencies as object), ...(dependencies as object) };
};

/** The locked versions that may be the project's own copy. Those outside its range are other packages'. */
function lockedFor(lock: Lock | undefined, name: string, range: unknown): string {
  const all = [...new Set(lock?.versions.get(name))].sort();
  const fitting = all.filter((version) => satisfies(version, String(range)));
  return (fitting.length > 0 ? fitting : all).join();
}

async function bumpedPackages(change: Change): Promise<Doubt[]> {
  const doubts: Doubt[] = [];
  const lockfile = change.production.find((file) => Object.hasOwn(LOCK_READERS, path.posix.basename(file)));
  const texts = lockfile ? [await change.base.read(lockfile), await change.candidate.read(lockfile)] : [];
  const locks = texts.map((text = '') => LOCK_READERS[path.posix.basename(lockfile ?? '')]?.(text));
  const manifests = (lockfile ? [...change.candidate.files.keys()] : change.production).filter(
    (file) => path.posix.basename(file) === 'package.json',
  );
  for (const manifest of manifests) {
    const [before, after] = [
      runtimeDependencies(await change.base.read(manifest)),
      runtimeDependencies(await change.candidate.read(manifest)),
    ];
    for (const name of Object.keys(before).filter((each) => each in after)) {
      const [earlier, later] = [
        lockedFor(locks[0], name, before[name]),
        lockedFor(locks[1], name, after[name]),
      ];
      const isBumped = earlier && later ? earlier !== later : before[name] !== after[name];
      const copy = isBumped ? installedCopy(change.root, manifest, name) : undefined;
      if (!copy) continue;
      const reason = `the change moves ${name} to another version and only that one is installed, so the old code did not run as it really was. Commit the update of ${name} apart from the fix, and replay.`;
      doubts.push({ files: entryFiles(change.root, copy), spoils: 'all', reason });
    }
  }
  return doubts;
}

/** A `file:` or injected dependency is a copy of the project's own code, made at install time. */
async function installedOwnPackages(change: Change): Promise<Doubt[]> {
  const doubts: Doubt[] = [];
  const manifests = manifestsIn(change.candidate);
  const copies = new Map<string, Set<string>>();
  for (const file of change.production) {
    const folder = foldersAbove(file).find((each) =>
      change.candidate.files.has(path.posix.join(each, 'package.json')),
    );
    const { name } =
      folder === undefined
        ? { name: undefined }
        : manifestOf(await change.candidate.read(path.posix.join(folder, 'package.json')));
    if (typeof name !== 'string') continue;
    const edited = statsOf(path.join(change.root, file))?.mtimeMs ?? 0;
    const found =
      copies.get(name) ??
      new Set(manifests.flatMap((manifest) => installedCopy(change.root, manifest, name) ?? []));
    copies.set(name, found);
    for (const copy of found) {
      const twin = path.posix.join(copy, path.posix.relative(folder ?? '', file));
      // pnpm names a copy of a folder so. It may hold only what was built from the source.
      const built = copy.includes('@file+') ? entryFiles(change.root, copy) : [];
      const files = [
        ...(statsOf(path.join(change.root, twin)) &&
        readText(path.join(change.root, twin)) === (await change.candidate.read(file))
          ? [twin]
          : []),
        ...built.filter((each) => (statsOf(path.join(change.root, each))?.mtimeMs ?? 0) >= edited),
      ];
      const reason = `it loaded ${copy}, an installed copy of the fixed code. Link that package instead of copying it, and replay.`;
      if (files.length > 0) doubts.push({ files, spoils: 'guards', reason });
    }
  }
  return doubts;
}

/** patch-package, pnpm and Yarn apply a patch as they install, so the base has it too. */
function patchedPackages({ root, production, candidate }: Change): Doubt[] {
  const manifests = manifestsIn(candidate);
  return production.flatMap((file): Doubt[] => {
    const patch = /(?:^|\/)patches\/(?:.*\+\+)?(.+?)(?:(?:[+@]|-npm-)\d.*)?\.(?:patch|diff)$/.exec(file)?.[1];
    const names = patch?.startsWith('@')
      ? [...patch.matchAll(/\+|__|-/g)].map(
          ({ 0: mark, index }) => `${patch.slice(0, index)}/${patch.slice(index + mark.length)}`,
        )
      : [patch ?? []].flat();
    const copies = names.flatMap((name) =>
      manifests.flatMap((manifest) => installedCopy(root, manifest, name) ?? []),
    );
    const reason = `the change patches a package (${file}) and only the patched one is installed, so the old code has the fix too. Run the tests once with the patch taken out, to see which fail.`;
    return copies.length === 0
      ? []
      : [{ files: copies.flatMap((copy) => entryFiles(root, copy)), spoils: 'guards', reason }];
  });
}

/** What each package manager writes as an install ends. */
const INSTALL_RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-state.yml', '.yarn-integrity', '.bin'];

/** A file in no package, as a generated client is, or one that is newer than the install of its package. */
export function isGenerated(file: string, time: number, root: string): boolean {
  const home = /^.*node_modules\/(?:@[^/]+\/)?[^/]+(?=\/)/.exec(file)?.[0];
  if (home === undefined || /node_modules\/\.(bin|pnpm)$/.test(home)) return false;
  const top = file.slice(0, file.indexOf('node_modules/') + 'node_modules/'.length);
  const timeOf = (name: string): number | undefined => statsOf(path.join(root, name))?.mtimeMs;
  const manifest = /\/\.[^/]+$/.test(home) ? undefined : timeOf(`${home}/package.json`);
  if (manifest === undefined) return true;
  // A manifest that is itself newer than a recorded install was generated with the rest.
  const records = INSTALL_RECORDS.flatMap((name) => timeOf(top + name) ?? []);
  return time > Math.max(...(records.length > 0 ? records : [manifest]));
}

export async function doubts(change: Change): Promise<Doubt[]> {
  if (
    namesIn(change.root).every((name) => name !== 'node_modules' && name !== 'package.json') &&
    !change.production.some((file) => /\.(json|[cm]?[jt]sx?)$/.test(file))
  )
    return [];
  return [
    ...(await bumpedPackages(change)),
    ...(await installedOwnPackages(change)),
    ...patchedPackages(change),
  ];
}
