import path from 'node:path';
import { folderOf, type Project } from '../../../../deps/project/project';
import { lockedHost } from '../manifest/lockfiles';
import type { MachineSettings, Settings } from './npm-config';
import { MANAGER_MARKS, personalSettings } from './personal-settings';
import { credentialsKey, readSettingsFile, SETTINGS_FILES } from './settings-files';

type RegistryChoice =
  | { address: string; fetchOptions: Record<string, unknown>; unsetVariable?: string }
  | { untrustedFile: string }
  | { fault: string };

interface Configuration {
  settings: Settings;
  fetchOptions: Record<string, unknown>;
  /** In an untrusted workspace, its files and what they would have set. */
  withheld: [file: string, settings: Settings][];
  /** The user's settings for the package managers that the project shows no sign of. */
  unused: Settings[];
  /** Nothing shows which package manager the project uses. */
  hasNoManager?: boolean;
  fault?: string;
}

const UNSET_VARIABLE = /\$\{(\w+)\}/;

async function loadMachineSettings(project: Project): Promise<MachineSettings> {
  return (await import('./npm-config')).machineSettings(project);
}

async function configurationOf(project: Project, folder: string): Promise<Configuration> {
  const machine = await project.memo(loadMachineSettings);
  const settings = { ...machine.files };
  const withheld: Configuration['withheld'] = [];
  const ownFiles = project.inAndAbove(folder, ...SETTINGS_FILES.toReversed()).reverse();
  const { used, unused, hasNoManager } = personalSettings(project, folder);
  for (const file of [...used.flatMap(({ files }) => files), ...ownFiles]) {
    const layer = await readSettingsFile(project, file, String(settings.registry));
    if (!layer)
      return {
        settings,
        withheld,
        unused: [],
        fetchOptions: {},
        fault: `${path.basename(file)}, which may choose its registry, doesn't parse`,
      };
    if (typeof layer.cafile === 'string')
      layer.cafile = path.resolve(
        project.absolute(file),
        '..',
        layer.cafile.replace(/^~(?=[\\/])/, project.home),
      );
    if (project.trusted || !ownFiles.includes(file)) Object.assign(settings, layer);
    else withheld.push([file, layer]);
  }
  Object.assign(settings, machine.variables, ...used.map(({ variables }) => variables));
  const others = unused.flatMap(({ files, variables }) => [
    Promise.resolve(variables),
    ...files.map(async (file) => (await readSettingsFile(project, file, String(settings.registry))) ?? {}),
  ]);
  return {
    settings,
    withheld,
    unused: await Promise.all(others),
    hasNoManager,
    fetchOptions: (await import('./npm-config')).fetchOptionsOf(settings),
  };
}

/** Whether the user has told another package manager to take this package from elsewhere, and may be running that one. */
function isDisputed(
  { settings, unused, hasNoManager }: Configuration,
  scopeKey: string,
  address: string,
): boolean {
  const isScoped = scopeKey !== 'registry';
  if (isScoped && scopeKey in settings) return false;
  return unused.some((layer) => {
    const other = (isScoped ? layer[scopeKey] : undefined) ?? (hasNoManager ? layer.registry : undefined);
    return typeof other === 'string' && credentialsKey(other) !== credentialsKey(address);
  });
}

/** The nearest folder with a file that bears on the choice. All below it share its configuration. */
function settingsHome(project: Project, folder: string): string {
  return folderOf(project.inAndAbove(folder, ...SETTINGS_FILES, ...MANAGER_MARKS)[0] ?? '');
}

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
  const known = [address, (await project.memo(loadMachineSettings)).publicRegistry];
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
    address,
    fetchOptions: Object.fromEntries(options.filter(([, value]) => !unsetIn(value))),
    unsetVariable: options
      .filter(([setting]) => setting.startsWith('//'))
      .map(([, value]) => unsetIn(value))
      .find(Boolean),
  };
}

/** The registry that the package manager would ask for `name` when run in `folder`. */
export async function registryFor(project: Project, folder: string, name: string): Promise<RegistryChoice> {
  const configuration = await project
    .memo(configurationOf, project.memo(settingsHome, folder))
    .catch(() => undefined);
  if (!configuration) return { fault: 'npm\'s configuration could not be loaded; try "npm config list"' };
  if (configuration.fault) return { fault: configuration.fault };

  const scopeKey = name.startsWith('@') ? `${name.slice(0, name.indexOf('/'))}:registry` : 'registry';
  const key = scopeKey in configuration.settings ? scopeKey : 'registry';
  const address = String(configuration.settings[key]);
  const untrustedFile = withheldChoice(configuration, scopeKey, key, address);
  if (untrustedFile) return { untrustedFile };
  if (isDisputed(configuration, scopeKey, address))
    return { fault: 'your package managers are set to take it from different registries' };
  const unset = UNSET_VARIABLE.exec(address)?.[1];
  if (unset) return { fault: `its registry's address needs ${unset}, which is not set` };
  if (await isLockedElsewhere(project, folder, name, address))
    return { fault: 'the lockfile takes it from a registry that is not configured here' };
  return accessTo(address, configuration);
}
