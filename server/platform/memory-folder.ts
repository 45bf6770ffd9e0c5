import { lstatSync, mkdirSync } from 'node:fs';
import path from 'node:path';

/**
 * A folder that only this user can read, and that lies in memory, so nothing in it reaches a backup or outlasts a
 * restart. Undefined where the system has none.
 */
export function memoryFolder(
  env: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
): string | undefined {
  if (platform !== 'linux') return undefined;
  const user = process.getuid?.();
  const folder = path.join(env.XDG_RUNTIME_DIR || '/dev/shm', `probative-${user}`);
  try {
    if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { mode: 0o700 });
    // Anyone can write beside it, so one that somebody else has made is not used.
    const stats = lstatSync(folder);
    return stats.isDirectory() && stats.uid === user && (stats.mode & 0o077) === 0 ? folder : undefined;
  } catch {
    return undefined;
  }
}
