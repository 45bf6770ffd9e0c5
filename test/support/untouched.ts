import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** Every file of a project, with its git index, refs and objects, but without our own folder in `.git`. */
export function fingerprint(root: string) {
  const lines: string[] = [];
  const visit = (folder: string) => {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const file = path.join(folder, entry.name);
      const inGit = file.includes(`${path.sep}.git${path.sep}`);
      if (inGit && entry.name === 'probative') continue;
      if (entry.isDirectory()) visit(file);
      // Git renews the time of an object that it would have written again.
      else if (inGit && file.includes(`${path.sep}objects${path.sep}`)) lines.push(file);
      else lines.push(`${file} ${fs.lstatSync(file).size} ${fs.lstatSync(file).mtimeMs}`);
    }
  };
  visit(root);
  return [...lines, execFileSync('git', ['for-each-ref'], { cwd: root, encoding: 'utf8' })];
}

/** The processes that are working in a folder under `scratch`. Only Linux can tell. */
export function processesUnder(scratch: string) {
  const isInside = (pid: string) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/cwd`).startsWith(scratch + path.sep);
    } catch {
      return false;
    }
  };
  return process.platform === 'linux'
    ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name) && isInside(name))
    : [];
}
