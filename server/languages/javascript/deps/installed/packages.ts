import path from 'node:path';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { manifestOf } from '../../formats/package-json';

export interface InstalledPackage {
  /** Absolute, with links resolved. */
  folder: string;
  name?: string;
  version?: string;
  /** Its package.json. */
  fields: Record<string, unknown>;
  /** Linked from a folder under development, whose build may be stale or absent. */
  isLinked: boolean;
}

/** The node_modules folders that Node.js searches from a folder, which go on above the project. */
export const moduleFolders = cached((project, folder: string): string[] => {
  const isInside = folder !== '' && !path.isAbsolute(folder);
  const parent = isInside ? folderOf(folder) : path.dirname(project.absolute(folder));
  const above = parent === folder ? [] : moduleFolders(project, parent);
  const hasOwn = project.isFolder(folder ? `${folder}/node_modules` : 'node_modules');
  return hasOwn ? [path.join(project.absolute(folder), 'node_modules'), ...above] : above;
});

const packageAt = cached((project, place: string): InstalledPackage | undefined => {
  const fields = project.parsed(path.join(place, 'package.json'), manifestOf);
  // An interrupted install leaves empty folders behind.
  if (!fields && !project.list(place).some((name) => name.includes('.'))) return undefined;
  const folder = project.disk.realPath(place) ?? place;
  const [name, version] = [fields?.name, fields?.version].map((value) =>
    typeof value === 'string' ? value : undefined,
  );
  const isLinked = !folder.split(path.sep).includes('node_modules');
  return { folder, name, version, fields: fields ?? {}, isLinked };
});

/** The package that `import 'key'` would load from `folder`. */
export function installedPackage(
  project: Project,
  folder: string,
  key: string,
): InstalledPackage | undefined {
  for (const modules of moduleFolders(project, folder)) {
    const found = packageAt(project, `${modules}${path.sep}${key}`);
    if (found) return found;
  }
  return undefined;
}
