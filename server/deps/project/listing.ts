import { existsSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { entriesIn, readText } from '../../platform/files';
import { entriesOf, git } from '../../project/git';
import type { Folders } from '../../project/folders';

/** The top of the work tree around `folder`. A home folder under version control is not one project. */
export function workTreeAround(folder: string, home: string): string | undefined {
  for (let top = folder; top === folder || top !== home; top = path.dirname(top)) {
    if (existsSync(path.join(top, '.git'))) return top;
    if (top === path.dirname(top)) break;
  }
  return undefined;
}

type IgnoreFiles = { folder: string; rules: Ignore }[];

function isIgnored(file: string, above: IgnoreFiles): boolean {
  for (const { folder, rules } of above.toReversed()) {
    const { ignored, unignored } = rules.test(file.slice(folder.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function walk(root: string, folders: Folders, folder: string, above: IgnoreFiles, into: string[]): string[] {
  const entries = entriesIn(path.join(root, folder));
  const holds = (name: string): boolean => entries.some((entry) => entry.name === name);
  // A Python environment or a build cache, whatever its name.
  if (folder && (holds('pyvenv.cfg') || holds('conda-meta') || holds('CACHEDIR.TAG'))) return into;
  const own = holds('.gitignore') && readText(path.join(root, folder, '.gitignore'));
  const rules = own ? [...above, { folder, rules: ignore({ allowRelativePaths: true }).add(own) }] : above;
  for (const entry of entries) {
    const name = folder + entry.name + (entry.isDirectory() ? '/' : '');
    if (folders.isInstalled(name) || isIgnored(name, rules)) continue;
    if (entry.isDirectory()) walk(root, folders, name, rules, into);
    else if (entry.isFile() || entry.isSymbolicLink()) into.push(name);
  }
  return into;
}

/** The files under `root` that are not ignored, as `/` paths. */
export async function listFiles(root: string, folders: Folders, useGit: boolean): Promise<string[]> {
  const listing = useGit
    ? await git(root, [
        'ls-files',
        '-z',
        '-t',
        '--cached',
        '--deleted',
        '--others',
        '--exclude-standard',
      ]).catch(() => undefined)
    : undefined;
  if (listing === undefined) return walk(root, folders, '', [], []);
  // A file that is deleted but not yet staged is listed twice, the second time with the tag R.
  const files = new Set<string>();
  for (const entry of entriesOf(listing)) {
    if (entry.startsWith('R ')) files.delete(entry.slice(2));
    else files.add(entry.slice(2));
  }
  return [...files].filter((file) => !folders.isInstalled(file) && !file.endsWith('/'));
}
