// Edits that are planned, shown, and then made only if their files are still as they were.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, UserError } from '../../platform/errors';
import { decodeText, writeAtomically } from '../../platform/files';
import { relativeInside } from '../../platform/paths';

export interface FileEdit {
  /** Absolute. */
  file: string;
  /** Absent for a file that is created. */
  before?: string;
  /** Absent for a file that is deleted. */
  after?: string;
  /** Inside this, the folders that a deletion leaves empty go too. */
  within?: string;
}

export const isChange = ({ before, after }: FileEdit): boolean => before !== after;

/** A file that is there and can't be read must not be taken for an absent one. */
export function contentOf(file: string): string | undefined {
  try {
    const bytes = readFileSync(file);
    if (bytes[0] === 0xff || bytes[0] === 0xfe) return decodeText(bytes);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    const cause = codeOf(error) === 'ENOTDIR' ? 'a file stands where its folder should be' : messageOf(error);
    throw new UserError(`${file} can't be read (${cause}). Nothing was changed.`);
  }
}

function deleteWithEmptyFolders({ file, within = path.dirname(file) }: FileEdit): void {
  rmSync(file);
  try {
    for (let folder = path.dirname(file); relativeInside(within, folder); folder = path.dirname(folder))
      rmdirSync(folder);
  } catch {
    // The folder holds other files.
  }
}

/** A link stays a link, and a file keeps its permissions. */
function write(file: string, text: string): void {
  const isNew = !existsSync(file);
  const mode = isNew ? (text.startsWith('#!') ? 0o755 : 0o644) : statSync(file).mode & 0o777;
  mkdirSync(path.dirname(file), { recursive: true });
  writeAtomically(isNew ? file : realpathSync.native(file), text, mode);
  if (!isNew) chmodSync(file, mode);
}

export function applyEdits(edits: FileEdit[]): void {
  const moved = edits.find(({ file, before }) => contentOf(file) !== before);
  if (moved)
    throw new UserError(`${moved.file} has changed since the preview. Nothing was changed; try again.`);
  for (const edit of edits) {
    const { file, after } = edit;
    try {
      if (after === undefined) deleteWithEmptyFolders(edit);
      else write(file, after);
    } catch (error) {
      throw new UserError(`${file} can't be written (${messageOf(error)}).`);
    }
  }
}
