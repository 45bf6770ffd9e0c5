import { problem, registryUse, resolved, type Named, type PackageUse } from '../../../../deps/reference';
import { environmentOf, machineEnvironment, type Environment } from '../installed/environment';
import { installedDistribution, ownersOf, topLevelNames } from '../installed/site';
import { locksOver, manifestsOver } from '../manifest/manifests';
import { normalise } from '../../formats/names';
import { installationIn } from '../registry/indexes';
import { requirementUse } from '../requirement-use';
import { HOST, isVeryPopular, modulesOf, providersOf } from '../well-known';
import type { Range } from '../../../../formats/positions';
import {
  declaredProvider,
  declaredUse,
  isDeclared,
  likelyProvider,
  unaccountedSupplier,
  type PythonFileContext,
} from './declarations';
import { isUnmet } from '../versions';
import { hostSign, rosDependencies } from './hosts';
import { installedLibrary } from './installed';
import type { PythonLibrary } from './members';
import { isOwnModule, isShadowed, ownPackages, reachesOutside } from './own-code';
import { newerRelease, STANDARD_LIBRARY, standardTable } from './standard';

/** Where a top-level module comes from. */
export interface Origin {
  /** What to say at a place that imports it. */
  at: (range: Range) => Named | Promise<Named>;
  /** Set when its content can be checked. */
  library?: PythonLibrary;
  /** A sentence on why a name that the library lacks may still be right. */
  doubt?: string;
}

/** More providers than this make a name a namespace, which no one distribution stands for. */
const MOST_PROVIDERS = 12;

const settled = (module: string, note: string): Origin => ({ at: (range) => resolved(range, module, note) });

/** An import of a distribution that is known to be real, and that no manifest declares. */
function undeclared(
  { project, folder, own }: PythonFileContext,
  distribution: string,
  present: string,
): Origin['at'] {
  const declaring = manifestsOver(project, folder).filter(
    ({ manifest }) => manifest.requirements.length > 0 || manifest.name,
  );
  const isKnowable =
    own.length === 0 && declaring.every(({ manifest }) => !manifest.isPartial && !manifest.fault);
  const manifest = isKnowable ? declaring[0]?.file : undefined;
  return (range) =>
    registryUse(range, distribution, 'import', { present, manifest, lookUp: () => Promise.resolve([]) });
}

function installedOrigin(site: PythonFileContext, environment: Environment, module: string): Origin['at'] {
  const owners = declaredProvider(site, module) ? [] : ownersOf(site.project, environment, module);
  const [owner] = owners;
  return owner && owners.length === 1 && !isDeclared(site, owner)
    ? undeclared(site, owner, 'Installed.')
    : settled(module, 'Installed.').at;
}

/** A sentence on why the installed copy may not be what the code is written for. */
function installedDoubt(
  site: PythonFileContext,
  environment: Environment,
  module: string,
): string | undefined {
  const { project, folder, own } = site;
  const name = declaredProvider(site, module)?.name ?? normalise(module);
  if (own.some((one) => one.name === name))
    return 'This file installs a release of its own, which may differ.';
  const installed = installedDistribution(project, environment, name)?.version;
  const locked = locksOver(project, folder).flatMap(({ versions }) => versions.get(name) ?? []);
  if (installed && locked[0] && !locked.includes(installed))
    return `Version ${installed} is installed, but the project locks ${locked[0]}.`;
  const wanted = declaredProvider(site, module)?.requirement.version;
  if (installed && isUnmet(installed, wanted))
    return `Version ${installed} is installed, but the project asks for ${wanted?.text}.`;
  const plugin = likelyProvider(site, module);
  // `flask-login` is known to be `flask_login`, and so adds nothing to `flask`.
  const modules = plugin && modulesOf(plugin.name);
  if (!plugin || (modules?.length && !modules.includes(module))) return undefined;
  return `It may come from "${plugin.requirement.name}", which is declared and not installed.`;
}

function wellKnownOrigin(site: PythonFileContext, module: string): Origin | undefined {
  const providers = providersOf(module);
  const [first] = providers;
  if (!first) return undefined;
  if (providers.includes(HOST)) return settled(module, 'An application or the operating system supplies it.');
  if (providers.length > MOST_PROVIDERS && first !== normalise(module))
    return settled(module, 'A namespace that many distributions share.');
  // Far down the list, a distribution with a module of this name is as likely a stranger's namesake as the one meant.
  if (!isVeryPopular(first))
    return settled(module, 'Some distribution has a module of this name, which may not be the one meant.');
  return { at: undeclared(site, first, `It comes from the well-known distribution "${first}".`) };
}

/** `import pillow`: the name of a distribution whose modules are known to be called otherwise. */
function misnamedOrigin(site: PythonFileContext, module: string): Origin | undefined {
  const { project, folder } = site;
  const name = normalise(module);
  const installed = installedDistribution(project, environmentOf(project, folder), name);
  const listed = installed ? [...topLevelNames(project, installed.metadata)] : (modulesOf(name) ?? []);
  const suggestions = listed
    .filter((one) => !/^(_|tests?$|docs?$|examples?$)/.test(one) && !/\.|-/.test(one))
    .slice(0, 3);
  const hasOtherSource =
    providersOf(module).length > 0 || installedLibrary(project, machineEnvironment(project), module);
  if (suggestions.length === 0 || listed.includes(module) || hasOtherSource) return undefined;
  const message = `"${module}" is the name of a distribution, and no module. It is imported as "${suggestions[0]}".`;
  // The table is less sure of a rare distribution's modules.
  const severity = installed || isVeryPopular(name) ? 'error' : 'warning';
  return { at: (range) => problem(range, 'missing-module', module, message, { suggestions, severity }) };
}

/** The index is asked for the name itself. A namesake there ends the suspicion, but is never recommended. */
function unmatched(site: PythonFileContext, module: string): Origin {
  const { project, folder, own } = site;
  const broken = manifestsOver(project, folder).find(({ manifest }) => manifest.fault);
  if (broken) return settled(module, `Not checked, since ${broken.file} can't be read.`);
  if (!/^[a-z\d](\w*[a-z\d])?$/i.test(module))
    return settled(module, 'No distribution can have this name, so it was not looked up.');
  const installation = own[0]?.installation ?? installationIn(project, folder);
  const doubtOf = async (): Promise<PackageUse['doubt']> => {
    const release = newerRelease(project, folder);
    if (release) return `It may be new in Python ${release}, which is newer than Probative's tables.`;
    const host = hostSign(site);
    if (host) return host;
    return reachesOutside(site)
      ? 'It may lie in the folder that this file adds to sys.path.'
      : unaccountedSupplier(site);
  };
  let doubt: ReturnType<typeof doubtOf> | undefined;
  return {
    async at({ start, end }) {
      const use = requirementUse(project, installation, { start, end, name: module }, 'import');
      return use.type === 'package' ? { ...use, doubt: await (doubt ??= doubtOf()) } : use;
    },
  };
}

/** The last resorts, for a module that is neither standard, nor installed in the project, nor its own. */
function outsideOrigin(site: PythonFileContext, module: string): Origin {
  const { project, folder } = site;
  const provider = declaredProvider(site, module);
  const last = standardTable().modules.get(module)?.last;
  if (last && !provider) {
    const message = `"${module}" is gone from the standard library. The last release that has it is Python ${last}.`;
    return { at: (range) => problem(range, 'removed', module, message) };
  }
  const misnamed = misnamedOrigin(site, module);
  if (misnamed) return misnamed;
  const known = provider ? undefined : wellKnownOrigin(site, module);
  const declaration = provider ?? (known ? undefined : likelyProvider(site, module));
  const origin = declaration ? { at: (range: Range) => declaredUse(project, declaration, range) } : known;
  const library = installedLibrary(project, machineEnvironment(project), module);
  if (!library) return origin ?? unmatched(site, module);
  const found = origin ?? settled(module, 'Installed for the Python on the PATH.');
  // A project with an environment or a lockfile of its own does not run on the machine's copy.
  if (environmentOf(project, folder) ?? locksOver(project, folder)[0]) return found;
  return {
    ...found,
    library,
    doubt: 'That is the copy of the Python on the PATH, and the project may run on another.',
  };
}

export function originOf(site: PythonFileContext, module: string): Origin {
  const { project, folder } = site;
  const own = settled(module, 'A module of this project.');
  if (isShadowed(site, module)) return own;
  const standard = standardTable().modules.get(module);
  if (standard && (!standard.last || module.startsWith('_')))
    return { ...settled(module, 'Part of the standard library.'), library: STANDARD_LIBRARY };
  if (ownPackages(project).has(module)) return own;
  const environment = environmentOf(project, folder);
  const library = installedLibrary(project, environment, module);
  if (environment && library) {
    let at: Origin['at'] | undefined;
    const doubt = installedDoubt(site, environment, module);
    return { at: (range) => (at ??= installedOrigin(site, environment, module))(range), library, doubt };
  }
  if (isOwnModule(site, module)) return own;
  if (rosDependencies(project, folder).has(module))
    return settled(module, 'A package.xml takes it from ROS.');
  // Metadata also knows the modules that an import hook supplies.
  const isListed = environment && ownersOf(project, environment, module).length > 0;
  return isListed ? { at: installedOrigin(site, environment, module) } : outsideOrigin(site, module);
}
