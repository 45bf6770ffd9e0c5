import path from 'node:path';
import { folderOf, type Project } from '../../../project/project';
import { inFolder } from '../manifest/manifests';
import type { Settings } from './npm-config';
import { credentialsKey, readSettingsFile, SETTINGS_FILES } from './settings-files';

export type RegistryChoice =
  | { address: string; fetchOptions: Record<string, unknown>; unsetVariable?: string }
  | { untrustedFile: string }
  | { fault: string };

interface Configuration {
  settings: Settings;
  fetchOptions: Record<string, unknown>;
  /** In an untrusted workspace, its files and what they would have set. */
  withheld: [file: string, settings: Settings][];
  fault?: string;
}

const UNSET_VARIABLE = /\$\{(\w+)\}/;

async function loadMachineSettings(project: Project): Promise<{ files: Settings; variables: Settings }> {
  return (await import('./npm-config')).machineSettings(project);
}

/** Yarn's and Bun's files in the home folder count only for a project that uses them. */
function personalFiles(project: Project, folder: string): string[] {
  const uses = (...marks: string[]): boolean => project.above(inFolder(folder, '_'), ...marks).length > 0;
  const names = [
    ...(uses('.yarnrc.yml') ? ['.yarnrc.yml'] : uses('yarn.lock') ? ['.yarnrc'] : []),
    ...(uses('bun.lock', 'bun.lockb', 'bunfig.toml') ? ['.bunfig.toml'] : []),
  ];
  return names.map((name) => path.join(project.home, name)).filter((file) => project.isFile(file));
}

async function configurationOf(project: Project, folder: string): Promise<Configuration> {
  const machine = await project.memo(loadMachineSettings);
  const settings = { ...machine.files };
  const withheld: Configuration['withheld'] = [];
  const ownFiles = project.above(inFolder(folder, '_'), ...SETTINGS_FILES.toReversed()).reverse();
  for (const file of [...personalFiles(project, folder), ...ownFiles]) {
    const layer = await readSettingsFile(project, file, String(settings.registry));
    if (!layer)
      return {
        settings,
        withheld,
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
  const yarnServer = project.env.YARN_NPM_REGISTRY_SERVER ?? project.env.YARN_REGISTRY;
  const usesYarn = project.above(inFolder(folder, '_'), 'yarn.lock', '.yarnrc.yml').length > 0;
  Object.assign(settings, machine.variables, usesYarn && yarnServer ? { registry: yarnServer } : {});
  return { settings, withheld, fetchOptions: (await import('./npm-config')).fetchOptionsOf(settings) };
}

/** The nearest folder with a file that bears on the choice. All below it share its configuration. */
function settingsHome(project: Project, folder: string): string {
  return folderOf(
    project.above(inFolder(folder, '_'), ...SETTINGS_FILES, 'yarn.lock', 'bun.lock', 'bun.lockb')[0] ?? '',
  );
}

/** The registry that the package manager would ask for `name` when run in `folder`. */
export async function registryFor(project: Project, folder: string, name: string): Promise<RegistryChoice> {
  const configuration = await project
    .memo(configurationOf, project.memo(settingsHome, folder))
    .catch(() => undefined);
  if (!configuration) return { fault: 'npm\'s configuration could not be loaded; try "npm config list"' };
  const { settings, fetchOptions, withheld, fault } = configuration;
  if (fault) return { fault };

  const scopeKey = name.startsWith('@') ? `${name.slice(0, name.indexOf('/'))}:registry` : 'registry';
  const key = scopeKey in settings ? scopeKey : 'registry';
  const address = String(settings[key]);
  const isCredential = (setting: string): boolean =>
    setting.startsWith('//') &&
    credentialsKey(address).startsWith(credentialsKey(setting.replace(/:[^:]*$/, '')));
  const redirects = (layer: Settings): boolean => {
    const other = layer[scopeKey] ?? layer[key];
    if (typeof other === 'string' && credentialsKey(other) !== credentialsKey(address)) return true;
    return scopeKey !== 'registry' && Object.keys(layer).some(isCredential);
  };
  const untrustedFile = withheld.findLast(([, layer]) => redirects(layer))?.[0];
  if (untrustedFile) return { untrustedFile };

  const unsetInAddress = UNSET_VARIABLE.exec(address)?.[1];
  if (unsetInAddress) return { fault: `its registry's address needs ${unsetInAddress}, which is not set` };
  const usable = Object.entries(fetchOptions).filter(
    ([setting, value]) =>
      !setting.startsWith('//') || (isCredential(setting) && !UNSET_VARIABLE.test(String(value))),
  );
  const credentials = Object.keys(settings)
    .filter(isCredential)
    .map((setting) => String(settings[setting]));
  return {
    address,
    fetchOptions: Object.fromEntries(usable),
    unsetVariable: UNSET_VARIABLE.exec(credentials.join())?.[1],
  };
}
