import path from 'node:path';
import { foldersAbove } from '../platform/paths';
import type { FileSet, ObjectStore } from '../project/store';

/** One state of the project, readable without a checkout. */
export interface Tree {
  files: FileSet;
  read(file: string): Promise<string | undefined>;
}

/** The change under replay. */
export interface Change {
  /** The absolute path of the user's working tree. Never write to it. */
  root: string;
  /** The pre-fix commit plus the candidate's test side. */
  base: Tree;
  candidate: Tree;
  /** The paths at which the two differ. */
  production: string[];
}

export function treeOf(store: ObjectStore, files: FileSet): Tree {
  return { files, read: (file) => store.text(files, file) };
}

/** The path of the nearest file with one of these names, in the folder of `file` or above it. */
export function nearestFile({ files }: Tree, file: string, ...names: string[]): string | undefined {
  return foldersAbove(file)
    .flatMap((folder) => names.map((name) => path.posix.join(folder, name)))
    .find((each) => files.has(each));
}
