import path from 'node:path';
import { parseJson } from '../../../../platform/files';
import { folderOf, type Project } from '../../../../deps/project/project';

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
export function moduleFolders(project: Project, folder: string): string[] {
  const isInside = folder !== '' && !path.isAbsolute(folder);
  const parent = isInside ? folderOf(folder) : path.dirname(project.absolute(folder));
  const above = parent === folder ? [] : project.memo(moduleFolders, parent);
  const hasOwn = project.isFolder(folder ? `${folder}/node_modules` : 'node_modules');
  return hasOwn ? [path.join(project.absolute(folder), 'node_modules'), ...above] : above;
}

export function readFields(text: string): Record<string, unknown> {
  const fields = parseJson(text);
  return fields && typeof fields === 'object' ? (fields as Record<string, unknown>) : {};
}

function packageAt(project: Project, place: string): InstalledPackage | undefined {
  const fields = project.parsed(path.join(place, 'package.json'), readFields);
  // An interrupted install leaves empty folders behind.
  if (!fields && !project.list(place).some((name) => name.includes('.'))) return undefined;
  const folder = project.disk.realPath(place) ?? place;
  const [name, version] = [fields?.name, fields?.version].map((value) =>
    typeof value === 'string' ? value : undefined,
  );
  return {
    folder,
    name,
    version,
    fields: fields ?? {},
    isLinked: !folder.split(path.sep).includes('node_modules'),
  };
}

/** The package that `import 'key'` would load from `folder`. */
export function installedPackage(
  project: Project,
  folder: string,
  key: string,
): InstalledPackage | undefined {
  for (const modules of project.memo(moduleFolders, folder)) {
    const found = project.memo(packageAt, `${modules}${path.sep}${key}`);
    if (found) return found;
  }
  return undefined;
}
