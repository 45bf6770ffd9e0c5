// Fingerprints of what a run depends on, by which its results are stored.
import { realpathSync } from 'node:fs';
import path from 'node:path';
import { entriesIn, statsOf } from '../platform/files';
import { relativeInside } from '../platform/paths';
import { shortHash } from '../platform/text';
import type { FileSet } from '../project/store';
import { REPORTS } from './derived';
import type { Replay } from './prepare';
import { dependencyStamp } from './sandbox/dependencies';

/** The variables that a shell or a terminal sets anew for each command or window. Any other may matter to a test. */
const INCIDENTAL = new Set(
  '_ SHLVL PWD OLDPWD COLUMNS LINES WINDOWID TMUX_PANE TERM_SESSION_ID VSCODE_NONCE VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE'.split(
    ' ',
  ),
);

/** A folder is listed level by level up to this many entries. An install always shows in its first level. */
const MOST_STAMPED = 20_000;

export function stampOfFiles(files: FileSet, except: ReadonlySet<string> = new Set()): string {
  const lines = [...files].flatMap(([file, { mode, oid }]) =>
    except.has(file) ? [] : `${file} ${mode} ${oid}`,
  );
  return shortHash(lines.sort().join('\n'));
}

/** Changes when a file in one of these folders (absolute) is added, removed or written. */
export function stampOfFolders(folders: string[]): string {
  const lines = folders.flatMap((top) => {
    const [queue, listed] = [[top], [`${top} ${statsOf(top)?.size}`]];
    for (const folder of queue) {
      if (listed.length > MOST_STAMPED) break;
      for (const entry of entriesIn(folder).filter(({ name }) => !/^(\.git|__pycache__)$/.test(name))) {
        const file = path.join(folder, entry.name);
        if (entry.isDirectory()) queue.push(file);
        listed.push(`${file} ${entry.isDirectory() ? '' : statsOf(file)?.mtimeMs}`);
      }
    }
    return listed;
  });
  return shortHash(lines.join('\n'));
}

/** The places outside the project to which the links among its installed packages and ignored files lead. */
function linkedFromOutside({ change: { root }, borrowed }: Replay): string[] {
  const linksIn = (folder: string): string[] =>
    entriesIn(folder).flatMap((entry) => {
      const file = path.join(folder, entry.name);
      return entry.isSymbolicLink() ? file : entry.name.startsWith('@') ? linksIn(file) : [];
    });
  const links = [
    ...borrowed.dependencies.flatMap((folder) => linksIn(path.join(root, folder))),
    ...[...borrowed.loose].flatMap(([file, stats]) => (stats.isSymbolicLink() ? path.join(root, file) : [])),
  ];
  const targets = links.flatMap((link) => {
    try {
      return realpathSync.native(link);
    } catch {
      return [];
    }
  });
  return [
    ...targets.filter((target) => relativeInside(root, target) === undefined),
    ...borrowed.linked.map((file) => path.join(root, file)),
  ];
}

const stamps = new WeakMap<object, string>();

/** All that no snapshot holds, build output aside: ignored files, variables, and installed and linked packages. */
export function stampOfSurroundings(replay: Replay): string {
  const { store, borrowed, env, unwatched, snapshot } = replay;
  const lines = (): unknown[] => [
    ...[...borrowed.loose].flatMap(([file, stats]) =>
      stats.isFile() && !borrowed.outputs.has(file) && !REPORTS.test(file)
        ? `${file} ${stats.size} ${stats.mtimeMs}`
        : [],
    ),
    ...Object.entries(env)
      .flatMap(([name, value]) => (INCIDENTAL.has(name) ? [] : `${name}=${value}`))
      .sort(),
    dependencyStamp(store.repository.root, borrowed.dependencies),
    stampOfFolders(linkedFromOutside(replay)),
    // An edit that git overlooks may differ each time.
    unwatched.edited.length > 0 ? snapshot.takenAt : '',
  ];
  const stamp = stamps.get(borrowed) ?? shortHash(lines().join('\n'));
  stamps.set(borrowed, stamp);
  return stamp;
}
