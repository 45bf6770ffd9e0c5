import { realpathSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../platform/errors';
import { git, GitFailure } from './git';

export interface Repository {
  /** The top of the work tree, with links resolved. */
  root: string;
  /** This work tree's own git directory. */
  gitDir: string;
  /** The git directory that linked work trees share. */
  commonDir: string;
  /** Where our ledger and objects for this work tree live. */
  stateDir: string;
}

/** The repository that holds `folder`, or nothing when there is none. */
export async function findRepository(folder: string): Promise<Repository | undefined> {
  try {
    const cwd = realpathSync.native(folder);
    const answer = await git(cwd, ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir']);
    const [root = '', gitDir = '', commonDir = ''] = answer
      .split('\n')
      .map((line) => path.resolve(cwd, line));
    return { root, gitDir, commonDir, stateDir: path.join(gitDir, 'probative') };
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    if (/not a git repository|must be run in a work tree/.test(error.message)) return undefined;
    throw new UserError(`Git cannot open ${folder}. ${error.message}`);
  }
}

export async function openRepository(folder: string): Promise<Repository> {
  const repository = await findRepository(folder);
  if (repository) return repository;
  throw new UserError(
    `${folder} is not in a git repository, so there is no earlier code to replay on. Run "git init" and commit the code as it was before the change.`,
  );
}
