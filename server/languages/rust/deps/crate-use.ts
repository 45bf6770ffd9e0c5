import path from 'node:path';
import { cached, folderOf, type Project } from '../../../deps/project/project';
import { registryUse, resolved, type PackageUse, type Resolved } from '../../../deps/reference';
import type { PackageFacts } from '../../../deps/registry/question';
import { withYanks } from '../../../deps/registry/yanked';
import { patchedIn, type CargoDependency } from '../formats/cargo';
import { isRequiredByLocked, meets, presenceOf } from './installed';
import { configsOver } from './manifest/config';
import { manifestsOver, ownCrate, workspaceOf, type CargoManifestFile } from './manifest/manifest';
import { popularSpelling } from './names';
import { askRegistry } from './registry';

/** Beyond this many separators, only the two uniform spellings are asked for. */
const MIXED_SEPARATORS = 2;

/** The names that a registry might know a crate by, when hyphens and underscores may have been swapped. */
function spellingsOf(name: string): string[] {
  const [first = '', ...rest] = name.split(/[-_]/);
  const mixed =
    rest.length > MIXED_SEPARATORS
      ? []
      : rest.reduce(
          (heads, word) => heads.flatMap((head) => [`${head}-${word}`, `${head}_${word}`]),
          [first],
        );
  return [...new Set([name, name.replaceAll('_', '-'), name.replaceAll('-', '_'), ...mixed])];
}

const patchedOver = cached((project, folder: string): Set<string> => {
  const roots = [
    ...manifestsOver(project, folder).map(({ manifest }) => manifest),
    ...configsOver(project, folder),
  ];
  return new Set(roots.flatMap(({ root }) => patchedIn(root)));
});

/** A sentence on where a crate comes from, if that is no registry. */
export function localOrigin(
  project: Project,
  folder: string,
  { name, path: own, isGit, isInherited }: CargoDependency,
): string | undefined {
  if (own !== undefined) return 'It comes from a path.';
  if (isGit) return 'It comes from a git repository.';
  if (isInherited) return "It is inherited from a workspace whose manifest can't be read here.";
  if (patchedOver(project, folder).has(name)) return 'A patch takes it from another source.';
  return ownCrate(project, 'name', name);
}

/** A dependency with what it inherits from its workspace, and with its path from the project's root. */
export function effectiveDependency(
  project: Project,
  own: CargoManifestFile,
  typed: CargoDependency,
): CargoDependency {
  const workspace = typed.isInherited ? workspaceOf(project, own) : undefined;
  const shared = workspace?.manifest.shared.find(({ key }) => key === typed.key);
  const isUnshared = workspace && !shared && !workspace.manifest.fault;
  const dependency = shared
    ? { ...shared, start: typed.start, end: typed.end, features: typed.features }
    : { ...typed, isInherited: typed.isInherited && !isUnshared };
  const home = folderOf((shared && workspace ? workspace : own).file);
  return dependency.path === undefined
    ? dependency
    : { ...dependency, path: path.posix.join(home, dependency.path) };
}

function featuresOf({ versions, features }: PackageFacts, wanted = '*'): string[] | undefined {
  const matching = versions.flatMap((version, at) => (meets(version, wanted) ? [at] : []));
  if (!features || matching.length === 0) return undefined;
  return Object.entries(features).flatMap(([name, [first, last]]) =>
    matching.some((at) => first <= at && at <= last) ? [name] : [],
  );
}

/** A crate as seen from `folder`, with all that is known of it without a registry. */
export function crateUse(
  project: Project,
  folder: string,
  typed: CargoDependency,
  role: PackageUse['role'],
): PackageUse | Resolved {
  // Only a manifest must spell a name exactly.
  const isLoose = role === 'import' || role === 'install';
  const name = (isLoose && popularSpelling(typed.name)) || typed.name;
  const dependency = { ...typed, name };
  const { registry, version: wanted } = dependency;
  const origin = localOrigin(project, folder, dependency);
  if (origin) return resolved(dependency, name, origin);
  if (!/^[A-Za-z_][\w-]*$/.test(name))
    return resolved(dependency, name, 'No crate can have this name, so it was not looked up.');
  const present = presenceOf(project, folder, dependency);
  const isOpen = wanted && !present?.version && role !== 'declared-import';
  const version = isOpen ? { ...wanted, accepts: (one: string) => meets(one, wanted.text) } : undefined;
  // `other/feature` belongs to a dependency of the crate, and `default` may always be asked for.
  const names =
    role === 'declaration'
      ? (dependency.features ?? []).filter(({ text }) => !/\/|^(default)?$/.test(text))
      : [];
  const spellings = isLoose ? spellingsOf(name) : [name];
  return registryUse(dependency, name, role, {
    present: present?.note,
    isRequired: () => isRequiredByLocked(project, folder, name),
    version,
    features: names.length > 0 ? { names, offeredBy: (facts) => featuresOf(facts, wanted?.text) } : undefined,
    lookUp: async (ask) => [
      withYanks(await askRegistry(project, folder, { spellings, registry }, ask), version),
    ],
  });
}
