import { existsSync, lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

export function toPosix(file: string): string {
  return path.sep === '/' ? file : file.replaceAll(path.sep, '/');
}

/** `file` as a `/` path from `root` (empty for the root itself), or nothing when it lies outside. */
export function relativeInside(root: string, file: string): string | undefined {
  const relative = path.relative(root, file);
  const outside = relative === '..' || relative.startsWith(`..${path.sep}`) || path.isAbsolute(relative);
  return outside ? undefined : toPosix(relative);
}

/** The ways in which this platform's tools write an absolute path, and whether their case matters. */
export function pathForms(
  file: string,
  platform = process.platform,
): { forms: string[]; ignoresCase: boolean } {
  if (platform !== 'win32') return { forms: [file], ignoresCase: false };
  const forward = file.replaceAll('\\', '/');
  // As typed, in JSON or source code, with forward slashes, and in Git's Bash.
  return {
    forms: [file, file.replaceAll('\\', '\\\\'), forward, forward.replace(/^(\w):/, '/$1')],
    ignoresCase: true,
  };
}

/** A path from a shell line in the system's own form. Git's Bash writes `C:\app` as `/c/app`, and has its own `/tmp`. */
export function systemPath(
  file: string,
  env: NodeJS.ProcessEnv = process.env,
  platform = process.platform,
): string {
  if (platform !== 'win32') return file;
  return file.replace(/^\/([a-z])(\/|$)/i, '$1:/').replace(/^\/tmp(?=\/|$)/, (own) => env.TEMP ?? own);
}

/** The folders that hold a `/` path, nearest first, ending with the root as an empty string. */
export function foldersAbove(file: string): string[] {
  const folders: string[] = [];
  for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1))
    folders.push(file.slice(0, end));
  return [...folders, ''];
}

/** Which of these `/` paths a tool means by `named`, which starts at whatever folder it ran in. Nothing if several fit. */
export function fileNamed(named: string, files: Iterable<string>): string | undefined {
  const ending = path.posix.normalize(toPosix(named)).replace(/^(\.\.\/|\/)+/, '');
  const fitting = [...files].filter((file) => file === ending || file.endsWith(`/${ending}`));
  return fitting.length === 1 ? fitting[0] : fitting.find((file) => file === ending);
}

export function cacheDirectory(
  env: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
  home: string = homedir(),
): string {
  const flavour = platform === 'win32' ? path.win32 : path.posix;
  if (env.XDG_CACHE_HOME) return flavour.join(env.XDG_CACHE_HOME, 'probative');
  if (platform === 'win32')
    return flavour.join(env.LOCALAPPDATA ?? flavour.join(home, 'AppData', 'Local'), 'probative');
  return flavour.join(home, platform === 'darwin' ? 'Library/Caches' : '.cache', 'probative');
}

/** The bytes that macOS allows in a socket's path. Linux allows four more. */
const LONGEST_SOCKET_PATH = 103;

/**
 * A place for a socket that only this user can reach. There is none where the path would be cut short, or on Windows,
 * where any user can take the name of a pipe.
 */
export function socketPath(
  name: string,
  env: NodeJS.ProcessEnv = process.env,
  platform = process.platform,
): string | undefined {
  const file = path.posix.join(cacheDirectory(env, platform), 'sockets', name);
  const fits = path.posix.isAbsolute(file) && Buffer.byteLength(file) <= LONGEST_SOCKET_PATH;
  return fits && platform !== 'win32' ? file : undefined;
}

/** The folder of pnpm's own settings. */
export function pnpmSettingsFolder(
  env: NodeJS.ProcessEnv,
  home: string,
  platform = process.platform,
): string {
  const flavour = platform === 'win32' ? path.win32 : path.posix;
  if (env.XDG_CONFIG_HOME) return flavour.join(env.XDG_CONFIG_HOME, 'pnpm');
  if (platform === 'win32' && env.LOCALAPPDATA) return flavour.join(env.LOCALAPPDATA, 'pnpm', 'config');
  return flavour.join(home, platform === 'darwin' ? 'Library/Preferences' : '.config', 'pnpm');
}

/** A private place for what can't lie under `~/.cache`, whose name hides it. Nothing where the cache is not hidden. */
export function visibleCacheDirectory(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const user = process.getuid?.();
  if (user === undefined || !cacheDirectory(env).includes('/.')) return undefined;
  const folder = path.join(env.TMPDIR ?? '/var/tmp', `probative-${user}`);
  // Anyone can write beside it, so one that is not ours alone is not used.
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  return !stats || (stats.isDirectory() && stats.uid === user && (stats.mode & 0o077) === 0)
    ? folder
    : undefined;
}

let packageRoot: string | undefined;

/** A file that the build put in dist/, found alike from a bundle and from the source. */
export function assetPath(...parts: string[]): string {
  if (packageRoot === undefined) {
    packageRoot = import.meta.dirname;
    while (!existsSync(path.join(packageRoot, 'package.json')) && path.dirname(packageRoot) !== packageRoot) {
      packageRoot = path.dirname(packageRoot);
    }
  }
  return path.join(packageRoot, 'dist', ...parts);
}
