// Where package managers keep the user's settings on each system.
import path from 'node:path';

type Machine = { env: NodeJS.ProcessEnv; home: string };

/** pip's machine-wide and user files, the weakest first. */
export function pipFiles({ env, home }: Machine, platform: NodeJS.Platform = process.platform): string[] {
  if (platform === 'win32') {
    const folders = [env.ProgramData ?? env.PROGRAMDATA, home, env.APPDATA].filter(
      (folder) => folder !== undefined,
    );
    return folders.map((folder) => path.win32.join(folder, 'pip', 'pip.ini'));
  }
  const isMac = platform === 'darwin';
  const shared = isMac ? ['/Library/Application Support'] : (env.XDG_CONFIG_DIRS ?? '/etc/xdg').split(':');
  return [
    ...shared.map((folder) => `${folder}/pip/pip.conf`),
    '/etc/pip.conf',
    `${home}/.pip/pip.conf`,
    `${env.XDG_CONFIG_HOME ?? `${home}/.config`}/pip/pip.conf`,
    ...(isMac ? [`${home}/Library/Application Support/pip/pip.conf`] : []),
  ];
}

/** uv's user and machine-wide files, the strongest first. */
export function uvFiles({ env, home }: Machine, platform: NodeJS.Platform = process.platform): string[] {
  if (platform !== 'win32')
    return [`${env.XDG_CONFIG_HOME ?? `${home}/.config`}/uv/uv.toml`, '/etc/uv/uv.toml'];
  return [env.APPDATA, env.ProgramData ?? env.PROGRAMDATA].flatMap((folder) =>
    folder ? [path.win32.join(folder, 'uv', 'uv.toml')] : [],
  );
}

/** Where `go env -w` writes. */
export function goSettingsFile(env: NodeJS.ProcessEnv, home: string, platform = process.platform): string {
  if (env.GOENV) return env.GOENV;
  if (platform === 'win32')
    return path.win32.join(env.APPDATA ?? path.win32.join(home, 'AppData', 'Roaming'), 'go', 'env');
  if (platform === 'darwin') return path.posix.join(home, 'Library/Application Support/go/env');
  return path.posix.join(env.XDG_CONFIG_HOME || path.posix.join(home, '.config'), 'go/env');
}
