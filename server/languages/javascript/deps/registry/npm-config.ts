import path from 'node:path';
import Config from '@npmcli/config';
import definitions from '@npmcli/config/lib/definitions/index.js';
import type { Project } from '../../../../deps/project/project';
import type { Settings } from './npmrc';

export interface MachineSettings {
  publicRegistry: string;
  files: Settings;
  variables: Settings;
}

/** npm's own reading of the settings that lie outside the project: those from files, and those from variables. */
export async function machineSettings(project: Project): Promise<MachineSettings> {
  // The global settings lie beside the user's Node.js, which is not the one that runs us inside an editor.
  const node = project.program('node') ?? process.execPath;
  // On Windows, npm's built-in settings are what moves the global ones to %APPDATA%.
  const npmPath = ['../node_modules/npm', '../../lib/node_modules/npm']
    .map((place) => path.join(project.disk.realPath(node) ?? node, place))
    .find((folder) => project.isFolder(folder));
  const config = new Config({
    ...definitions,
    npmPath: npmPath ?? project.home,
    // In global mode npm leaves out the project's file, which counts only in a trusted workspace.
    argv: ['node', 'npm', '--global'],
    env: { ...project.env, HOME: project.home },
    execPath: node,
    cwd: project.home,
  });
  await config.load();
  // The library reads these itself, and the project must know that they matter.
  for (const { source } of config.data.values())
    if (source && path.isAbsolute(source)) project.disk.stat(source);
  const layer = (where: 'builtin' | 'global' | 'user' | 'env'): Settings => ({
    ...config.data.get(where)?.data,
  });
  const publicRegistry = String(config.get('registry', 'default'));
  return {
    publicRegistry,
    files: { registry: publicRegistry, ...layer('builtin'), ...layer('global'), ...layer('user') },
    variables: layer('env'),
  };
}

const CONNECTION = /^(proxy|https-proxy|noproxy|ca|cafile|cert|key|strict-ssl|local-address|\/\/.*)$/;

/** The settings that bear on a request, as npm-registry-fetch takes them. */
export function fetchOptionsOf(settings: Settings): Record<string, unknown> {
  const options = {};
  definitions.flatten(
    Object.fromEntries(Object.entries(settings).filter(([key]) => CONNECTION.test(key))),
    options,
  );
  return options;
}
