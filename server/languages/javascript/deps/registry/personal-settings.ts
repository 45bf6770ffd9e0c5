// What the user has set for pnpm, Yarn and Bun outside the project. Each manager reads only its own.
import path from 'node:path';
import type { Project } from '../../../../deps/project/project';
import { pnpmSettingsFolder } from '../../../../platform/paths';
import type { Settings } from './npm-config';

interface ManagerSettings {
  /** Absolute, the weakest first. */
  files: string[];
  variables: Settings;
}

/** The files that can show which package manager a project uses. */
export const MANAGER_MARKS = [
  'package.json',
  'package-lock.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
];

export function personalSettings(
  project: Project,
  folder: string,
): { used: ManagerSettings[]; unused: ManagerSettings[]; hasNoManager: boolean } {
  const { env, home } = project;
  const has = (...names: string[]): boolean => project.inAndAbove(folder, ...names).length > 0;
  const holds = (name: string, pattern: RegExp): boolean =>
    project.inAndAbove(folder, name).some((file) => pattern.test(project.read(file) ?? ''));
  const declares = (manager: string): boolean =>
    holds('package.json', new RegExp(`"packageManager"\\s*:\\s*"${manager}`));
  const manager = (
    isUsed: boolean,
    files: string[],
    registry?: string,
  ): ManagerSettings & { isUsed: boolean } => ({
    isUsed,
    files: files.filter((file) => project.isFile(file)),
    variables: registry ? { registry } : {},
  });

  const isModernYarn =
    has('.yarnrc.yml') || declares('yarn@(?![01]\\.)') || holds('yarn.lock', /^__metadata:/m);
  const yarnServer = env.YARN_NPM_REGISTRY_SERVER ?? env.YARN_REGISTRY;
  const managers = [
    manager(
      has('pnpm-lock.yaml', 'pnpm-workspace.yaml') || declares('pnpm@'),
      ['rc', 'auth.ini', 'config.yaml'].map((name) => path.join(pnpmSettingsFolder(env, home), name)),
      env.pnpm_config_registry ?? env.PNPM_CONFIG_REGISTRY,
    ),
    manager(isModernYarn, [path.join(home, '.yarnrc.yml')], yarnServer),
    manager(
      !isModernYarn && (has('yarn.lock') || declares('yarn@')),
      [path.join(home, '.yarnrc')],
      yarnServer,
    ),
    manager(
      has('bun.lock', 'bun.lockb', 'bunfig.toml') || declares('bun@'),
      [home, env.XDG_CONFIG_HOME ?? []].flat().map((place) => path.join(place, '.bunfig.toml')),
      env.BUN_CONFIG_REGISTRY,
    ),
  ];
  const used = managers.filter(({ isUsed }) => isUsed);
  return {
    used,
    unused: managers.filter(({ isUsed }) => !isUsed),
    hasNoManager: used.length === 0 && !has('package-lock.json') && !declares('npm@'),
  };
}
