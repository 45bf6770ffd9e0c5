// Files whose findings may have changed though no event named them.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { parseJson, readText, writeAtomically } from '../platform/files';
import { cacheDirectory } from '../platform/paths';
import { shortHash } from '../platform/text';
import { entriesOf, git } from '../project/git';
import type { OpenProject } from './project';
import type { EditorSession } from './session';

/** More than this is a pull or a checkout, for which there is Check Workspace. */
const MOST_FILES = 300;
const TOO_MANY_FILES = `Only ${MOST_FILES} of the changed files were checked for invented names. To check all, run "Probative: Check Workspace".`;
const MOST_DELETED = 20;

/** The ledger's note of the commit that was checked out when a window last looked. */
const NOTE = 'editor:last-look';

/** A folder may have no repository, so the list of its files with findings is kept in the cache. */
const listOf = (folder: string): string => path.join(cacheDirectory(), 'editor', `${shortHash(folder)}.json`);

export function flaggedEarlier(folder: string): string[] {
  const list = parseJson(readText(listOf(folder))) as { v?: number; files: string[] } | undefined;
  return list?.v === 1 ? list.files : [];
}

export function noteFlagged(folder: string, flagged: string[]): void {
  const files = flagged.toSorted().slice(0, MOST_FILES);
  if (files.join() !== flaggedEarlier(folder).join())
    writeAtomically(listOf(folder), JSON.stringify({ v: 1, files }));
}

export async function noteHead({ repository, service: { ledger } }: OpenProject): Promise<void> {
  const head = await git(repository.root, ['rev-parse', 'HEAD']);
  if (ledger.note<{ head: string }>(NOTE)?.head !== head) ledger.setNote(NOTE, { head });
}

/** The files that differ from HEAD, or from the commit at which a window last looked. */
export async function filesToRevisit(project: OpenProject, session: EditorSession): Promise<string[]> {
  const { root } = project.repository;
  const head = project.service.ledger.note<{ head: string }>(NOTE)?.head ?? 'HEAD';
  const differing = async (commit: string): Promise<string[]> =>
    entriesOf(await git(root, ['diff-index', '--name-only', '-z', commit, '--'], { accept: [128] }));
  const untracked = entriesOf(await git(root, ['ls-files', '-z', '--others', '--exclude-standard']));
  const files = new Set([...(await differing('HEAD')), ...(await differing(head)), ...untracked]);
  if (files.size > MOST_FILES) session.showOnce(TOO_MANY_FILES);
  return [...files].slice(0, MOST_FILES).map((file) => path.join(project.shownRoot, file));
}

/** Of the project's files, those that may import one of these, if it is gone. */
export async function filesNamingDeleted(project: OpenProject, files: string[]): Promise<string[]> {
  const nameOf = (file: string): string => {
    const { name, dir } = path.parse(file);
    return /^(index|__init__|mod)$/.test(name) ? path.basename(dir) : name;
  };
  const deleted = files.filter((file) => project.inner(file) && !existsSync(file));
  if (deleted.length === 0 || deleted.length > MOST_DELETED) return [];
  const names = deleted.flatMap((file) => ['-e', nameOf(file)]);
  const search = ['grep', '-z', '-l', '-I', '-F', '-w', '--untracked', ...names];
  const found = entriesOf(await git(project.repository.root, search, { accept: [1] }));
  return found.slice(0, MOST_FILES).map((file) => path.join(project.shownRoot, file));
}
