import path from 'node:path';
import satisfies from 'semver/functions/satisfies';
import validRange from 'semver/ranges/valid';
import { entriesAt, stringAt } from '../../../formats/tree';
import { cached, type Project } from '../../../deps/project/project';
import { grouped } from '../../../formats/maps';
import { readLock, type CargoDependency } from '../formats/cargo';
import { cargoHome, configsOver } from './manifest/config';
import { manifestIn } from './manifest/manifest';

/** Whether a release meets one of Cargo's requirements, where a bare version means `^`. What can't be read is met. */
export function meets(version: string, wanted: string): boolean {
  const range = wanted
    .split(',')
    .map((clause) => clause.trim().replace(/^(?=\d)(?!.*[*xX]$)/, '^'))
    .join(' ');
  return wanted.trim() === '*' || validRange(range) === null || satisfies(version, range);
}

const lockedVersions = (text: string): Map<string, string[]> =>
  grouped(readLock(text).map(({ name, version }) => [name, version]));

/** Whether a locked crate from outside the project lists this one as its dependency. */
export function isRequiredByLocked(project: Project, folder: string, name: string): boolean {
  const entries = project.read(project.inAndAbove(folder, 'Cargo.lock')[0] ?? '')?.split('[[package]]') ?? [];
  return entries.some(
    (entry) => entry.includes('source = ') && new RegExp(`^ +"${name}[ "]`, 'm').test(entry),
  );
}

const vendorFolders = cached((project, folder: string): string[] =>
  configsOver(project, folder).flatMap(({ root, path: file }) =>
    entriesAt(root, 'source')
      .flatMap(({ node }) => stringAt(node, 'directory') ?? [])
      .map((vendor) => path.resolve(file, '../..', vendor)),
  ),
);

export interface Presence {
  note: string;
  /** The locked or vendored release that meets the requirement. */
  version?: string;
  /** The folder of that release's files, if they are on disk. */
  sources?: string;
}

/** Where a crate is locked or vendored, as seen from `folder`. */
export function presenceOf(
  project: Project,
  folder: string,
  { name, version: wanted }: Pick<CargoDependency, 'name' | 'version'>,
): Presence | undefined {
  const isWanted = (version: string): boolean => !wanted || meets(version, wanted.text);
  const versionIn = (sources: string): string | undefined =>
    stringAt(manifestIn(project, sources)?.manifest.root, 'package', 'version');
  const [lock = ''] = project.inAndAbove(folder, 'Cargo.lock');
  const vendors = vendorFolders(project, folder);
  const locked = project.parsed(lock, lockedVersions)?.get(name);
  const vendored = vendors.map((vendor) => path.join(vendor, name)).find((one) => project.isFolder(one));
  if (!locked && !vendored) return undefined;
  const fitting = (locked ?? [versionIn(vendored ?? '') ?? '']).filter(isWanted);
  const [version] = fitting;
  const downloads = path.join(cargoHome(project), 'registry', 'src');
  const homes = [...vendors, ...project.list(downloads).map((registry) => path.join(downloads, registry))];
  const sources =
    homes.map((home) => path.join(home, `${name}-${version}`)).find((one) => project.isFolder(one)) ??
    (vendored && versionIn(vendored) === version ? vendored : undefined);
  // Of two locked releases that both fit, either may be the one in use.
  return {
    note: locked ? `Locked in ${lock}.` : 'Vendored.',
    version,
    sources: fitting.length === 1 ? sources : undefined,
  };
}
