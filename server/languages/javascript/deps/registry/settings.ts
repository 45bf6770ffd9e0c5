import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { escapeRegExp } from '../../../../platform/text';
import { notAsked, untrustedRegistry, type Answer, type Remote } from '../../../../deps/registry/question';
import { lockedHost } from '../manifest/lockfiles';
import { MANAGER_FILES, managersIn, type Manager } from './managers';
import type { MachineSettings } from './npm-config';
import { credentialsKey, readNpmrc, type Settings } from './npmrc';

/** A registry with the variable that should hold its token and is not set, or the answer that says why none is asked. */
type RegistryChoice = (Remote & { unsetVariable?: string }) | Answer<never>;

interface Configuration {
  settings: Settings;
  fetchOptions: Record<string, unknown>;
  /** In an untrusted workspace, its files and what they would have set. */
  withheld: [file: string, settings: Settings][];
  /** The package managers that were not asked, or gave no answer. */
  unasked: Manager[];
  /** Nothing shows which package manager the project uses. */
  hasNoManager: boolean;
}

const UNSET_VARIABLE = /\$\{(\w+)\}/;

const loadMachineSettings = cached(async (project): Promise<MachineSettings> =>
  (await import('./npm-config')).machineSettings(project),
);

const configurationOf = cached(async (project, folder: string): Promise<Configuration> => {
  const machine = await loadMachineSettings(project);
  const own = project
    .inAndAbove(folder, '.npmrc')
    .reverse()
    .map((file): [string, Settings] => [file, readNpmrc(project, file)]);
  const layers = project.trusted ? own.map(([, layer]) => layer) : [];
  const settings = Object.assign({}, machine.files, ...layers, machine.variables) as Settings;

  const managers = managersIn(project, folder);
  const unasked: Manager[] = [];
  for (const manager of managers) {
    // The scan cache must learn that the answer rests on these files.
    for (const file of manager.files) project.disk.stat(file);
    const answer = manager.isUsed && project.trusted && (await manager.ask());
    if (answer) Object.assign(settings, answer);
    else unasked.push(manager);
  }
  return {
    settings,
    unasked,
    withheld: project.trusted ? [] : own,
    hasNoManager:
      !managers.some(({ isUsed }) => isUsed) && project.inAndAbove(folder, 'package-lock.json').length === 0,
    fetchOptions: (await import('./npm-config')).fetchOptionsOf(settings),
  };
});

/** A line in any manager's settings that sets the default registry, or in pnpm's that gives one every scope. */
const DEFAULT_REGISTRY = /^(--\S*|["']|\[install\.)?(registry|npmRegistryServer)\b|^\s+default:|["']@["']/m;

/** A manager that was not asked, and whose settings mention the name's scope or a default registry. */
function doubtedBy(
  project: Project,
  { settings, unasked, hasNoManager }: Configuration,
  scopeKey: string,
): Manager | undefined {
  const scope = /^@(.+):/.exec(scopeKey)?.[1];
  const mention =
    scope && new RegExp(`(?<![\\w.-])${escapeRegExp(scope)}(["']?\\s*[:=,\\]]|["']?\\s*$)`, 'm');
  const isBound = scope !== undefined && scopeKey in settings;
  return unasked.find(({ files, variable, isUsed }) => {
    const text = files.map((file) => project.read(file) ?? '').join('\n');
    if (isBound && !isUsed) return false;
    if (mention && /registr|scopes/i.test(text) && mention.test(text)) return true;
    return !isBound && (isUsed || hasNoManager) && (Boolean(variable) || DEFAULT_REGISTRY.test(text));
  });
}

/** The nearest folder with a file that bears on the choice. All below it share its configuration. */
const settingsHome = cached((project, folder: string): string => {
  const declares = (file: string): boolean =>
    !file.endsWith('package.json') || /"packageManager"/.test(project.read(file) ?? '');
  return folderOf(project.inAndAbove(folder, ...MANAGER_FILES, 'package.json').find(declares) ?? '');
});

function isCredentialFor(address: string, setting: string): boolean {
  return (
    setting.startsWith('//') &&
    credentialsKey(address).startsWith(credentialsKey(setting.replace(/:[^:]*$/, '')))
  );
}

/** The file of an untrusted workspace that would send the package elsewhere, or sign in for it. */
function withheldChoice(
  { withheld }: Configuration,
  scopeKey: string,
  key: string,
  address: string,
): string | undefined {
  return withheld.findLast(([, layer]) => {
    const other = layer[scopeKey] ?? layer[key];
    if (typeof other === 'string' && credentialsKey(other) !== credentialsKey(address)) return true;
    return scopeKey !== 'registry' && Object.keys(layer).some((setting) => isCredentialFor(address, setting));
  })?.[0];
}

/** A lockfile that took the package from a third host shows that it may be private. Yarn has its own public one. */
async function isLockedElsewhere(
  project: Project,
  folder: string,
  name: string,
  address: string,
): Promise<boolean> {
  const host = lockedHost(project, folder, name);
  const known = [address, (await loadMachineSettings(project)).publicRegistry];
  return (
    host !== undefined &&
    !/\byarn/.test(host) &&
    !known.some((one) => credentialsKey(one).startsWith(`//${host}/`))
  );
}

/** Leaves out other registries' credentials, and those whose variable is not set. */
function accessTo(address: string, { fetchOptions }: Configuration): RegistryChoice {
  const unsetIn = (value: unknown): string | undefined => UNSET_VARIABLE.exec(String(value))?.[1];
  const options = Object.entries(fetchOptions).filter(
    ([setting]) => !setting.startsWith('//') || isCredentialFor(address, setting),
  );
  return {
    registry: address,
    fetchOptions: Object.fromEntries(options.filter(([, value]) => !unsetIn(value))),
    unsetVariable: options
      .filter(([setting]) => setting.startsWith('//'))
      .map(([, value]) => unsetIn(value))
      .find(Boolean),
  };
}

/** The registry that the package manager would ask for `name` when run in `folder`. */
export async function registryFor(project: Project, folder: string, name: string): Promise<RegistryChoice> {
  const configuration = await configurationOf(project, settingsHome(project, folder)).catch(() => undefined);
  if (!configuration) return notAsked('npm\'s configuration could not be loaded; try "npm config list"');

  const scopeKey = name.startsWith('@') ? `${name.slice(0, name.indexOf('/'))}:registry` : 'registry';
  const key = scopeKey in configuration.settings ? scopeKey : 'registry';
  const address = String(configuration.settings[key]);
  const untrustedFile = withheldChoice(configuration, scopeKey, key, address);
  if (untrustedFile) return untrustedRegistry(untrustedFile);
  const manager = doubtedBy(project, configuration, scopeKey)?.name;
  if (manager)
    return notAsked(
      `the settings of ${manager} may choose another registry for it, and ${manager} was not asked`,
    );
  const unset = UNSET_VARIABLE.exec(address)?.[1];
  if (unset) return notAsked(`its registry's address needs ${unset}, which is not set`);
  if (await isLockedElsewhere(project, folder, name, address))
    return notAsked('the lockfile takes it from a registry that is not configured here');
  return accessTo(address, configuration);
}
