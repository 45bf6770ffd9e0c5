import { cached, type Project } from '../../../deps/project/project';
import { registryUse, resolved, type PackageUse, type Resolved } from '../../../deps/reference';
import { environmentOf } from './installed/environment';
import { installedDistribution, isRequiredIn } from './installed/site';
import { locksOver, manifestsOver, ownDistributions } from './manifest/manifests';
import type { Requirement } from '../formats/model';
import { normalise } from '../formats/names';
import { FROM_CONDA } from '../formats/requirement';
import { askIndexes } from './registry/ask';
import type { Installation } from './registry/indexes';
import { isCheckable, meets } from './versions';

type RequirementOrigin = Pick<Requirement, 'origin' | 'index'>;

/** Where a distribution is installed or locked, and in which versions. */
function presence(
  project: Project,
  folder: string,
  name: string,
): { note: string; versions: string[] } | undefined {
  const installed = installedDistribution(project, environmentOf(project, folder), name);
  const locks = locksOver(project, folder).filter(({ versions }) => versions.has(name));
  const locked = locks.flatMap(({ versions }) => versions.get(name) ?? []);
  if (installed)
    return {
      note: `Installed${installed.version && ` in version ${installed.version}`}.`,
      versions: [installed.version, ...locked],
    };
  return locks[0] && { note: `Locked in ${locks[0].file}.`, versions: locked };
}

/** What the manifests over `folder` say about where names come from. */
const sourcesOver = cached((project, folder: string): Map<string, RequirementOrigin> => {
  const farthestFirst = manifestsOver(project, folder).toReversed();
  return new Map(
    farthestFirst.flatMap(({ file, manifest }): [string, RequirementOrigin][] => [
      ...manifest.requirements
        .filter(({ origin }) => origin && origin !== FROM_CONDA && !/\.ya?ml$/.test(file))
        .map(({ name, origin }): [string, RequirementOrigin] => [normalise(name), { origin }]),
      ...(manifest.sources ?? []),
    ]),
  );
});

/** A requirement, with all that is known of it without an index. */
export function requirementUse(
  project: Project,
  installation: Installation,
  requirement: Requirement,
  role: PackageUse['role'],
): PackageUse | Resolved {
  const { name: typed, version: wanted } = requirement;
  const name = normalise(typed);
  const source = sourcesOver(project, installation.folder).get(name);
  const origin = requirement.origin ?? source?.origin ?? ownDistributions(project).get(name);
  if (origin) return resolved(requirement, typed, origin);

  const present = presence(project, installation.folder, name);
  const isOpen =
    wanted && isCheckable(wanted.text) && !present?.versions.some((one) => one && meets(one, wanted.text));
  const version = isOpen ? { ...wanted, accepts: (one: string) => meets(one, wanted.text) } : undefined;
  const index = requirement.index ?? source?.index;
  return registryUse(requirement, typed, role, {
    present: present?.note,
    isRequired: () => isRequiredIn(project, environmentOf(project, installation.folder), name),
    version,
    lookUp: (ask) => askIndexes(project, installation, { name, index, version }, ask),
  });
}
