import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import path from 'node:path';

export interface ProgramSearch {
  platform?: NodeJS.Platform;
  isFile?: (file: string) => boolean;
}

function isFileOnDisk(file: string): boolean {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() === true;
  } catch {
    return false;
  }
}

/** Windows spells it `Path`, and a copied environment no longer ignores case. */
export const pathVariableOf = (env: NodeJS.ProcessEnv): string =>
  'PATH' in env ? 'PATH' : (Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH');

/** The first program of this name on PATH, as an absolute path. Relative folders are passed over. */
export function findProgram(
  name: string,
  env: NodeJS.ProcessEnv,
  { platform = process.platform, isFile = isFileOnDisk }: ProgramSearch = {},
): string | undefined {
  const paths = platform === 'win32' ? path.win32 : path.posix;
  const endings = platform === 'win32' ? ['.exe', '.cmd', '.bat', ''] : [''];
  return (env[pathVariableOf(env)] ?? '')
    .split(paths.delimiter)
    .filter((folder) => paths.isAbsolute(folder))
    .flatMap((folder) => endings.map((ending) => paths.join(folder, name + ending)))
    .find((file) => isFile(file));
}

/** Without Apple's developer tools, `/usr/bin/git` only opens a dialog that offers to install them. */
export function isGitStub(
  env = process.env,
  search: ProgramSearch = {},
  hasDeveloperTools = (): boolean => spawnSync('/usr/bin/xcode-select', ['-p']).status === 0,
): boolean {
  const isMac = (search.platform ?? process.platform) === 'darwin';
  return isMac && findProgram('git', env, search) === '/usr/bin/git' && !hasDeveloperTools();
}

export function prependToPath(env: NodeJS.ProcessEnv, folder: string): void {
  const name = pathVariableOf(env);
  if (!env[name]?.split(path.delimiter).includes(folder))
    env[name] = folder + path.delimiter + (env[name] ?? '');
}

/** What npm runs package scripts with. */
export function packageScriptShell(env: NodeJS.ProcessEnv, platform = process.platform): 'posix' | 'cmd' {
  return platform === 'win32' && !/sh(\.exe)?$/i.test(env.npm_config_script_shell ?? '') ? 'cmd' : 'posix';
}
