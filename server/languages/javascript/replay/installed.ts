import { realpathSync } from 'node:fs';
import path from 'node:path';
import { namesIn, readText } from '../../../platform/files';
import { foldersAbove, relativeInside } from '../../../platform/paths';
import type { Change, Doubt } from '../../../replay/language';
import { manifestOf } from '../formats/package-json';
import { LOCK_READERS } from '../formats/lockfiles';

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

/** The files by which a load of the package shows. */
function entryFiles(root: string, folder: string): string[] {
  const inside = (inner: string): string[] =>
    namesIn(path.join(root, inner)).map((name) => `${inner}/${name}`);
  return ['', '/dist', '/lib', '/src']
    .flatMap((inner) => inside(folder + inner))
    .filter((file) => /\.[cm]?js$/.test(file))
    .concat(`${folder}/package.json`);
}

const runtimeDependencies = (text: string | undefined): Record<string, unknown> => {
  const { dependencies, optionalDependencies } = manifestOf(text);
  return { ...(optionalDependencies as object), ...(dependencies as object) };
};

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
      const [earlier, later] = locks.map((lock) => [...new Set(lock?.versions.get(name))].sort().join());
      const isBumped = earlier && later ? earlier !== later : before[name] !== after[name];
      const copy = isBumped ? installedCopy(change.root, manifest, name) : undefined;
      if (!copy) continue;
      const reason = `the change moves ${name} to another version and only that one is installed, so the base did not run as it really was. Commit the update of ${name} apart from the fix, and replay.`;
      doubts.push({ files: entryFiles(change.root, copy), spoils: 'all', reason });
    }
  }
  return doubts;
}

/** A `file:` or injected dependency is a copy of the project's own code, made at install time. */
async function installedOwnPackages(change: Change): Promise<Doubt[]> {
  const doubts: Doubt[] = [];
  for (const file of change.production) {
    const folder = foldersAbove(file).find((each) =>
      change.candidate.files.has(path.posix.join(each, 'package.json')),
    );
    const { name } =
      folder === undefined
        ? { name: undefined }
        : manifestOf(await change.candidate.read(path.posix.join(folder, 'package.json')));
    const copy = typeof name === 'string' ? installedCopy(change.root, file, name) : undefined;
    const twin = copy && path.posix.join(copy, path.posix.relative(folder ?? '', file));
    if (!twin || readText(path.join(change.root, twin)) !== (await change.candidate.read(file))) continue;
    doubts.push({
      files: [twin],
      spoils: 'guards',
      reason: `it loaded ${twin}, an installed copy of the fixed code. Link that package instead of copying it, and replay.`,
    });
  }
  return doubts;
}

export async function doubts(change: Change): Promise<Doubt[]> {
  if (
    namesIn(change.root).every((name) => name !== 'node_modules' && name !== 'package.json') &&
    !change.production.some((file) => /\.(json|[cm]?[jt]sx?)$/.test(file))
  )
    return [];
  return [...(await bumpedPackages(change)), ...(await installedOwnPackages(change))];
}
