import { execFile } from 'node:child_process';
import { copyFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from './errors';
import { remove } from './files';

/** Clones a whole folder, where Node.js can't clone single files: on macOS. False when `target` is still to be made. */
export async function cloneFolder(source: string, target: string): Promise<boolean> {
  if (process.platform !== 'darwin') return false;
  try {
    await promisify(execFile)('/bin/cp', ['-cRp', source, target]);
    return true;
  } catch {
    remove(target);
    return false;
  }
}

/** Makes `link` lead to `destination`. `original` is the user's file or folder that it stands for. */
export function linkTo(
  destination: string,
  link: string,
  original: string,
  platform = process.platform,
  makeLink = symlinkSync,
): void {
  if (platform !== 'win32') return makeLink(destination, link);
  // Windows lets anyone make a junction, but only to a folder. A link to a file takes a privilege.
  const stats = statSync(original, { throwIfNoEntry: false });
  try {
    makeLink(destination, link, stats?.isDirectory() ? 'junction' : 'file');
  } catch (error) {
    if (codeOf(error) !== 'EPERM') throw error;
    const inSandbox = path.resolve(path.dirname(link), destination);
    if (stats) copyFileSync(statSync(inSandbox, { throwIfNoEntry: false }) ? inSandbox : original, link);
  }
}
