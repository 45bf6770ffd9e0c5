// Files whose findings may have changed though no event named them.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { entriesOf, git } from '../project/git';
import type { OpenProject } from './project';
import type { EditorSession } from './session';

/** More than this is a pull or a checkout, for which there is Check Workspace. */
const MOST_FILES = 300;
const TOO_MANY_FILES = `Only ${MOST_FILES} of the changed files were checked for invented names. To check all, run "Probative: Check Workspace".`;
const MOST_DELETED = 20;

/** What a window leaves for the next one. Paths are from the root. */
interface LastWindow {
  head: string;
  flagged: string[];
}

const NOTE = 'editor:last-look';

const headOf = ({ repository }: OpenProject): Promise<string> => git(repository.root, ['rev-parse', 'HEAD']);

export async function noteFlagged(project: OpenProject, files: string[]): Promise<void> {
  const flagged = files.flatMap((file) => project.inner(file) ?? []).sort();
  const look = { head: await headOf(project), flagged: flagged.slice(0, MOST_FILES) };
  const { ledger } = project.service;
  if (JSON.stringify(ledger.note(NOTE)) !== JSON.stringify(look)) ledger.setNote(NOTE, look);
}

export function flaggedEarlier({ service, shownRoot }: OpenProject): string[] {
  return (service.ledger.note<LastWindow>(NOTE)?.flagged ?? []).map((file) => path.join(shownRoot, file));
}

/** The files that had findings when the last window closed, and those that differ from what it saw committed. */
export async function filesToRevisit(project: OpenProject, session: EditorSession): Promise<string[]> {
  const { root } = project.repository;
  const { head = 'HEAD', flagged = [] } = project.service.ledger.note<LastWindow>(NOTE) ?? {};
  const differing = async (commit: string): Promise<string[]> =>
    entriesOf(await git(root, ['diff-index', '--name-only', '-z', commit, '--'], { accept: [128] }));
  const untracked = entriesOf(await git(root, ['ls-files', '-z', '--others', '--exclude-standard']));
  const files = new Set([...flagged, ...(await differing('HEAD')), ...(await differing(head)), ...untracked]);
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
