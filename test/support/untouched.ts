import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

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

/** The ids of the processes whose folder in /proc passes `test`. Only Linux can tell. */
function processesWhere(test: (folder: string) => boolean) {
  const passes = (pid: string) => {
    try {
      return test(`/proc/${pid}`);
    } catch {
      // It has ended, or is another user's.
      return false;
    }
  };
  return process.platform === 'linux'
    ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name) && passes(name))
    : [];
}

const worksUnder = (scratch: string, folder: string) =>
  (fs.readlinkSync(`${folder}/cwd`) + path.sep).startsWith(scratch + path.sep);

/** The processes that are working in a folder under `scratch`. */
export const processesUnder = (scratch: string) => processesWhere((folder) => worksUnder(scratch, folder));

export const processesWithHome = (home: string) =>
  processesWhere((folder) =>
    fs.readFileSync(`${folder}/environ`, 'utf8').split('\0').includes(`HOME=${home}`),
  );

/**
 * Resolves when the workers that Probative has detached under `scratch` have ended: replays for hooks, the warming of
 * sandboxes and the clean-up. A command starts its workers before it exits, so none is missed after that.
 */
export async function workersDone(scratch: string) {
  const isWorker = (folder: string) =>
    worksUnder(scratch, folder) && fs.readFileSync(`${folder}/cmdline`, 'utf8').includes('worker.cjs');
  while (processesWhere(isWorker).length > 0) await sleep(25);
}
