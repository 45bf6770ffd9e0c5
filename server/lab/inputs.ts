// Fingerprints of what a run depends on, by which its results are remembered.
import { shortHash } from '../platform/text';
import type { FileSet } from '../project/store';
import { REPORTS } from './derived';
import type { Replay } from './prepare';
import { dependencyStamp } from './sandbox/dependencies';

/** Variables that differ from one terminal or command to the next and mean nothing to a test. */
const INCIDENTAL =
  /^(_|SHLVL|PWD|OLDPWD|TERM\w*|COLUMNS|LINES|VSCODE_\w+|PROBATIVE_\w+|SSH_\w+|\w*SESSION\w*|WINDOWID|TMUX\w*|GIT_ASKPASS|BROWSER)$/;

export function stampOfFiles(files: FileSet, except: ReadonlySet<string> = new Set()): string {
  const lines = [...files].flatMap(([file, { mode, oid }]) =>
    except.has(file) ? [] : `${file} ${mode} ${oid}`,
  );
  return shortHash(lines.sort().join('\n'));
}

/** All that no snapshot holds, build output aside: ignored files, variables and installed packages. */
export function stampOfSurroundings({ store, borrowed, env, unwatched, snapshot }: Replay): string {
  const lines = [
    ...[...borrowed.loose].flatMap(([file, stats]) =>
      stats.isFile() && !borrowed.outputs.has(file) && !REPORTS.test(file)
        ? `${file} ${stats.size} ${stats.mtimeMs}`
        : [],
    ),
    ...Object.entries(env)
      .flatMap(([name, value]) => (INCIDENTAL.test(name) ? [] : `${name}=${value}`))
      .sort(),
    dependencyStamp(store.repository.root, borrowed.dependencies),
    // An edit that git overlooks may differ each time.
    unwatched.edited.length > 0 ? snapshot.takenAt : '',
  ];
  return shortHash(lines.join('\n'));
}
