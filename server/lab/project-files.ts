import path from 'node:path';
import { relativeInside } from '../platform/paths';
import type { FileSet, ObjectStore } from '../project/store';
import type { ProjectFiles } from '../shell/package-scripts';
import { testFolderOf } from '../change/sides';

/** A state as the planner reads it. */
export function projectFilesOf(store: ObjectStore, files: FileSet): ProjectFiles {
  const { root } = store.repository;
  return {
    read: (file) => store.text(files, relativeInside(root, file) ?? ''),
    async manifests() {
      const manifests = [...files.keys()].filter(
        (file) =>
          /(^|\/)package\.json$/.test(file) &&
          !/^(.*fixtures?.*|test[_-]?data)$/.test(testFolderOf(file)?.name ?? ''),
      );
      await store.read(manifests.map((file) => files.get(file)));
      return manifests.map((file) => path.join(root, file));
    },
  };
}
