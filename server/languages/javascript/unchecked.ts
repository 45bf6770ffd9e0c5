// An altered version of TypeScript code often has a type error and still runs, and checking its types takes most of a build.
import { insertion, type TextEdit } from '../../change/edits';
import type { FileSet } from '../../project/store';

const HEADER = '// @ts-nocheck: A replay tries altered versions of the change.\n';

/** ts-jest, ts-node and every release of `tsc` leave a file with this header unchecked. */
export function skipTypeCheck(file: string, text: string): TextEdit[] {
  return /\.[cm]?tsx?$/.test(file) ? [insertion(/^#!.*\n/.exec(text)?.[0].length ?? 0, HEADER)] : [];
}

/** Whether a state has such a file. Its errors may also show in the files that import it. */
export const hasUncheckedFile = (files: FileSet): boolean =>
  [...files.values()].some(({ text }) => text?.includes(HEADER));
