import path from 'node:path';
import { foldersAbove, relativeInside, toPosix } from '../../../../platform/paths';
import { readToml } from '../../../../formats/toml';
import { stringAt, type DataDocument } from '../../../../formats/tree';
import { cached, type Project } from '../../../../deps/project/project';

export interface ConfigFile extends DataDocument {
  /** Absolute. */
  path: string;
  /** Its path in the workspace, if it lies there. */
  file?: string;
}

export function cargoHome({ env, home }: Project): string {
  return env.CARGO_HOME ?? path.join(home, '.cargo');
}

/** Cargo's configuration files for a command in `folder`, the strongest first. */
export const configsOver = cached((project, folder: string): ConfigFile[] => {
  const folders = foldersAbove(toPosix(path.join(project.absolute(folder), '_')));
  const homes = new Set([...folders.map((above) => path.resolve(`${above}/.cargo`)), cargoHome(project)]);
  return [...homes].flatMap((home) => {
    const found = ['config', 'config.toml']
      .map((name) => path.join(home, name))
      .find((one) => project.isFile(one));
    if (!found) return [];
    const file = home === cargoHome(project) ? undefined : relativeInside(project.root, found);
    return [{ ...project.parsed(file ?? found, readToml), path: found, file }];
  });
});

export interface CargoSetting {
  value: string;
  from?: ConfigFile;
}

/** A setting, from its variable or from the strongest file that has it. */
export function settingOf(
  project: Project,
  configs: ConfigFile[],
  ...keys: string[]
): CargoSetting | undefined {
  // Cargo reads no variable for `[source]`.
  const variable =
    keys[0] !== 'source' && project.env[['CARGO', ...keys].join('_').toUpperCase().replaceAll('-', '_')];
  if (variable) return { value: variable };
  const from = configs.find(({ root }) => stringAt(root, ...keys) !== undefined);
  return from && { value: stringAt(from.root, ...keys) ?? '', from };
}
