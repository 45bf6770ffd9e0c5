import { copyFileSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { linkTo } from '../../platform/copies';
import { entriesIn, parseJson, readText, remove, statsOf } from '../../platform/files';
import { foldersAbove } from '../../platform/paths';
import type { Project } from '../project/project';

/** Ignored folders that a build fills. The mirror keeps its own. */
const BUILD_OUTPUT = /^(\.git|target|build|\.gradle|\.kotlin)$/;

/**
 * Updates a copy of the project in which a build may write, with `texts` in place of their files, and returns its folder.
 * Unchanged files are left alone, so that the build stays incremental. Ignored folders are linked.
 */
export function mirrorOf(project: Project, home: string, texts: Map<string, string>): string {
  const [mirror, record] = [path.join(home, 'project'), path.join(home, 'copied.json')];
  const before = parseJson(readText(record)) as Record<string, string> | undefined;
  // Without its record, which is absent during an update, nothing in the mirror can be trusted.
  remove(before ? record : mirror);

  const folders = new Set(project.files.flatMap((file) => foldersAbove(file)));
  const stamps = new Map<string, string>();
  for (const folder of folders) {
    for (const entry of entriesIn(project.absolute(folder))) {
      const file = path.posix.join(folder, entry.name);
      if (!folders.has(file) && BUILD_OUTPUT.test(entry.name)) continue;
      const stats = entry.isFile() ? statsOf(project.absolute(file)) : undefined;
      const stamp = stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'link';
      stamps.set(file, folders.has(file) ? 'folder' : texts.has(file) ? 'text' : stamp);
    }
  }
  for (const [file, stamp] of Object.entries(before ?? {}))
    if (stamps.get(file) !== stamp) remove(path.join(mirror, file));
  for (const [file, stamp] of stamps) {
    if (stamp === 'folder' || (stamp !== 'text' && before?.[file] === stamp)) continue;
    const [from, to] = [project.absolute(file), path.join(mirror, file)];
    mkdirSync(path.dirname(to), { recursive: true });
    remove(to);
    if (stamp === 'link') linkTo(from, to, from);
    else if (stamp === 'text') writeFileSync(to, texts.get(file) ?? '');
    else {
      copyFileSync(from, to);
      // Some systems give a copy the time of its original, and builds go by that time.
      utimesSync(to, new Date(), new Date());
    }
  }
  writeFileSync(record, JSON.stringify(Object.fromEntries(stamps)));
  return mirror;
}
