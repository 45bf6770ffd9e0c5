import { entriesAt, nodeAt, stringAt, type DataEntry, type DataNode } from '../../../../formats/tree';
import { cached, folderOf } from '../../../../deps/project/project';
import { splitVersion } from '../names';
import { manifestsOver } from './manifests';

interface WorkspaceSettings {
  /** The spec that replaces each package's own. */
  overrides: Map<string, string>;
  /** Specs by catalog, then by package. */
  catalogs: Map<string, Map<string, string>>;
}

/** The package that a selector such as `parent>name@1`, `**\/name` or `@scope/name@npm:1` is about. */
function overriddenBy(selector: string): string {
  const last = selector.split(/(?<![@ |])>(?![=\d])/).at(-1) ?? '';
  return splitVersion(/(?:^|\/)((?:@[^/]+\/)?[^/]+)$/.exec(last)?.[1] ?? last).name;
}

/** The overrides of npm, Yarn and pnpm, with the package's plain name as each one's key. */
export function overrideEntries(root: DataNode | undefined): DataEntry[] {
  const flatten = (entries: DataEntry[], parent?: DataEntry): DataEntry[] =>
    entries.flatMap((entry) => {
      const named =
        entry.key === '.' && parent
          ? { ...parent, node: entry.node }
          : { ...entry, key: overriddenBy(entry.key) };
      return entry.node.entries ? flatten(entry.node.entries, named) : [named];
    });
  return flatten([
    ...entriesAt(root, 'overrides'),
    ...entriesAt(root, 'resolutions'),
    ...entriesAt(root, 'pnpm', 'overrides'),
  ]);
}

/** The catalogs of pnpm, Yarn and Bun, which Bun may keep under `workspaces`. */
export function catalogsIn(root: DataNode | undefined): [name: string, entries: DataEntry[]][] {
  return [root, nodeAt(root, 'workspaces')].flatMap((holder) => [
    ['default', entriesAt(holder, 'catalog')] as [string, DataEntry[]],
    ...entriesAt(holder, 'catalogs').map(({ key, node }): [string, DataEntry[]] => [key, entriesAt(node)]),
  ]);
}

/** What the manifests and workspace files over a folder impose on it. */
export const workspaceSettings = cached(async (project, folder: string): Promise<WorkspaceSettings> => {
  const manifests = manifestsOver(project, folder);
  const home = manifests[0] ? folderOf(manifests[0].file) : folder;
  if (home !== folder) return workspaceSettings(project, home);
  const roots = manifests.map(({ root }) => root);
  for (const file of project.inAndAbove(folder, 'pnpm-workspace.yaml', '.yarnrc.yml'))
    roots.push(project.parsed(file, (await import('../../../../formats/yaml')).readYaml)?.root);
  const specsOf = (entries: DataEntry[]): [string, string][] =>
    entries.map(({ key, node }) => [key, stringAt(node) ?? '']);
  const catalogs = new Map<string, Map<string, string>>();
  for (const [name, entries] of roots.flatMap(catalogsIn))
    catalogs.set(name, new Map([...specsOf(entries), ...(catalogs.get(name) ?? [])]));
  return { overrides: new Map(specsOf(roots.flatMap(overrideEntries))), catalogs };
});
