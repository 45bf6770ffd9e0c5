import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { SYSTEM } from '../../platform/system';
import { namesIn, remove, statsOf } from '../../platform/files';
import { toPosix } from '../../platform/paths';
import { git } from '../../project/git';
import type { Repository } from '../../project/repository';

/**
 * Gives a function that lays a fresh `.git` in the sandbox: the user's history, refs and index, but no hooks and no
 * remotes. So a test that calls git sees what it saw in the project, and can change nothing there.
 */
export async function gitDirectoryWriter(
  repository: Repository,
  head: string,
  sandbox: string,
  objects: string,
): Promise<() => void> {
  const refs = (await git(repository.root, ['for-each-ref', '--format=%(HEAD)%(objectname) %(refname)']))
    .split('\n')
    .filter(Boolean);
  const branch = refs.find((line) => line.startsWith('*'))?.replace(/^\S+ /, '');
  const format =
    head.length === 64
      ? 'repositoryformatversion = 1\n[extensions]\nobjectformat = sha256'
      : 'repositoryformatversion = 0';
  const texts = {
    HEAD: branch ? `ref: ${branch}\n` : `${head}\n`,
    'packed-refs': refs
      .map((line) => `${line.startsWith('*') ? `${head} ${branch}` : line.slice(1)}\n`)
      .join(''),
    config: `[core]\nlongpaths = true\nfilemode = ${SYSTEM.hasFileModes}\n${format}\n[gc]\nauto = 0\n`,
    'objects/info/alternates': `${toPosix(objects)}\n`,
  };
  const copied = [
    ...namesIn(repository.gitDir)
      .filter((name) => /^(index|sharedindex\.\w+)$/.test(name))
      .map((name) => [repository.gitDir, name] as const),
    ...['shallow', 'info/exclude'].map((name) => [repository.commonDir, name] as const),
  ];

  return () => {
    const directory = path.join(sandbox, '.git');
    remove(directory);
    for (const folder of ['objects/info', 'refs/heads', 'info'])
      mkdirSync(path.join(directory, folder), { recursive: true });
    for (const [name, text] of Object.entries(texts)) writeFileSync(path.join(directory, name), text);
    for (const [folder, name] of copied)
      if (statsOf(path.join(folder, name))) copyFileSync(path.join(folder, name), path.join(directory, name));
  };
}
