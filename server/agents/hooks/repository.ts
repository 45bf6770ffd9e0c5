// Every hook begins by finding its repository, so git's answer is kept for the next one.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { parseJson, readText, writeAtomically } from '../../platform/files';
import { findRepository, type Repository } from '../../project/repository';
import { gitDirectoryOf, workTreeOf } from '../mailbox';

const KEPT_ANSWER = 'repository-v1.json';

/** `folder` has its links resolved. An answer that was copied or moved here with the project is not used. */
export async function repositoryAt(folder: string): Promise<Repository | undefined> {
  if (!existsSync(folder)) return undefined;
  const root = workTreeOf(folder);
  const stateDir = root && path.join(gitDirectoryOf(root), 'probative');
  const kept = stateDir && (parseJson(readText(path.join(stateDir, KEPT_ANSWER))) as Repository | undefined);
  if (kept && kept.root === root && kept.stateDir === stateDir) return kept;
  const repository = await findRepository(folder);
  if (repository && existsSync(repository.stateDir))
    writeAtomically(path.join(repository.stateDir, KEPT_ANSWER), JSON.stringify(repository));
  return repository;
}
