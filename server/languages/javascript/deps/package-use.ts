import satisfies from 'semver/functions/satisfies';
import type { Project } from '../../../deps/project/project';
import { registryUse, type PackageUse } from '../../../deps/reference';
import type { Range } from '../../../formats/positions';
import { installedPackage } from './installed/packages';
import { locksOver } from './manifest/lockfiles';
import { ownPackages, requiredPackages } from './manifest/manifests';
import { workspaceSettings } from './manifest/workspace-settings';
import { isPackageName, isRange, readSpec } from './names';
import { askRegistry } from './registry/ask';

interface PackageRequest extends Range {
  name: string;
  /** The folder name under node_modules, where an alias makes it differ. */
  key?: string;
  role: PackageUse['role'];
  wanted?: Range & { text: string };
}

/** Whether any release will do, so that only the package's existence is in question. */
const isOpen = (wanted: string): boolean => /^(\*|x|latest|)$/.test(wanted.trim());

export function meets(version: string, wanted: string): boolean {
  // The usual case, which spares parsing both at each import.
  if (wanted.replace(/^[~^]/, '') === version) return true;
  return !isRange(wanted) || isOpen(wanted) || satisfies(version, wanted, { loose: true });
}

/** Where the package is installed or locked, and whether in a version that meets `wanted`. */
function presence(
  project: Project,
  folder: string,
  { name, key = name, wanted }: PackageRequest,
): { note: string; isMet: boolean } | undefined {
  const installed = installedPackage(project, folder, key);
  const here = installed && (installed.name === name || key === name) ? installed : undefined;
  const note = here && `Installed${here.version ? ` in version ${here.version}` : ''}.`;
  if (note && (!wanted || meets(here.version ?? '', wanted.text))) return { note, isMet: true };
  const lock = locksOver(project, folder).find(({ versions }) => versions.has(name));
  const isMet = lock?.versions.get(name)?.some((one) => !wanted || meets(one, wanted.text)) ?? false;
  const known = note ?? (lock && `Locked in ${lock.file}.`);
  return known ? { note: known, isMet } : undefined;
}

/** A registry package as seen from `folder`, with what is known of it locally. */
export function packageUse(project: Project, folder: string, request: PackageRequest): PackageUse {
  const { name, role, wanted } = request;
  const present = presence(project, folder, request);
  const version = wanted && !isOpen(wanted.text) && !present?.isMet ? wanted : undefined;
  return registryUse(request, name, role, {
    present: present?.note,
    isRequired: () => requiredPackages(project, folder).has(name),
    version: version && { ...version, accepts: (one) => isRange(version.text) && meets(one, version.text) },
    lookUp: async (ask) => [await askRegistry(project, folder, name, ask)],
  });
}

/** The package of a specifier such as `npm:chalk@5/subpath` that begins at `offset`; none for other specifiers. */
export function npmSpecifierUse(
  project: Project,
  folder: string,
  specifier: string,
  offset: number,
): PackageUse[] {
  const [, scheme = '', name = '', wanted = ''] =
    /^(npm:\/?)((?:@[^/]+\/)?[^@/]+)(?:@([^/]+))?/.exec(specifier) ?? [];
  if (!isPackageName(name) || ownPackages(project).members.has(name)) return [];
  const start = offset + scheme.length;
  const end = start + name.length;
  const version = isRange(wanted)
    ? { start: end + 1, end: end + 1 + wanted.length, text: wanted }
    : undefined;
  return [packageUse(project, folder, { start, end, name, role: 'declaration', wanted: version })];
}

/** A sentence on where a package comes from, if that is not the registry whatever its spec says. */
export async function localOrigin(
  project: Project,
  folder: string,
  name: string,
): Promise<string | undefined> {
  const manifest = ownPackages(project).members.get(name);
  if (manifest) return `A package of this repository (${manifest}).`;
  if (name.startsWith('@jsr/')) return 'It comes from JSR.';
  const override = (await workspaceSettings(project, folder)).overrides.get(name);
  const spec = override === undefined || override.startsWith('$') ? undefined : readSpec(name, override);
  const isReplaced = spec?.from === 'elsewhere' || (spec?.from === 'registry' && spec.name !== name);
  return isReplaced ? 'An override replaces it with another package.' : undefined;
}
