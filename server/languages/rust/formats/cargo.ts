import { wordsIn } from '../../../formats/lines';
import type { Range, TextRange } from '../../../formats/positions';
import { readToml } from '../../../formats/toml';
import {
  entriesAt,
  itemsAt,
  nodeAt,
  stringAt,
  type DataDocument,
  type DataEntry,
  type DataNode,
} from '../../../formats/tree';

/** An entry of a dependency table. The range covers the package's name. */
export interface CargoDependency extends Range {
  /** Its key, which code uses when it is renamed. */
  key: string;
  name: string;
  version?: TextRange;
  features?: TextRange[];
  path?: string;
  isGit?: boolean;
  /** The name of a registry other than the public one, or its address. */
  registry?: string;
  isInherited?: boolean;
  /** Such as `dev-dependencies`; none in a workspace's list. */
  table?: string;
}

export interface CargoManifest extends DataDocument {
  name?: string;
  /** What code calls its library. */
  library?: string;
  dependencies: CargoDependency[];
  /** `[workspace.dependencies]`. */
  shared: CargoDependency[];
}

/** How code spells a crate's name. */
export function identifierOf(name: string): string {
  return name.replaceAll('-', '_');
}

const TABLES = [
  'dependencies',
  'dev-dependencies',
  'build-dependencies',
  'dev_dependencies',
  'build_dependencies',
];

function dependencyOf({ key, keyRange, node }: DataEntry): CargoDependency {
  const { start, end } = nodeAt(node, 'package') ?? keyRange;
  const wanted = nodeAt(node, 'version') ?? node;
  return {
    key,
    name: stringAt(node, 'package') ?? key,
    start,
    end,
    version:
      typeof wanted.value === 'string'
        ? { start: wanted.start, end: wanted.end, text: wanted.value }
        : undefined,
    features: itemsAt(node, 'features').flatMap(({ start, end, value }) =>
      typeof value === 'string' ? [{ start, end, text: value }] : [],
    ),
    path: stringAt(node, 'path'),
    isGit: nodeAt(node, 'git') !== undefined,
    registry: stringAt(node, 'registry') ?? stringAt(node, 'registry-index'),
    isInherited: nodeAt(node, 'workspace')?.value === true,
  };
}

export function readManifest(text: string): CargoManifest {
  const { root, fault } = readToml(text);
  const owners = [root, ...entriesAt(root, 'target').map(({ node }) => node)];
  const name = stringAt(root, 'package', 'name');
  return {
    root,
    fault,
    name,
    library: stringAt(root, 'lib', 'name') ?? (name && identifierOf(name)),
    dependencies: owners.flatMap((owner) =>
      TABLES.flatMap((table) => entriesAt(owner, table).map((entry) => ({ ...dependencyOf(entry), table }))),
    ),
    shared: entriesAt(root, 'workspace', 'dependencies').map(dependencyOf),
  };
}

/** The packages that `[patch]` and `[replace]` take from elsewhere, in a manifest or in Cargo's configuration. */
export function patchedIn(root: DataNode | undefined): string[] {
  const patches = entriesAt(root, 'patch').flatMap(({ node }) => entriesAt(node).map(dependencyOf));
  return [
    ...patches.map(({ name }) => name),
    ...entriesAt(root, 'replace').map(({ key }) => key.replace(/.*#|[:@].*/g, '')),
  ];
}

/** The value of each `path` key, in a manifest or in Cargo's configuration. */
export function localPathsIn(text: string): TextRange[] {
  return wordsIn(text, 0, /(?<=\bpath\s*=\s*["'])[^"'\n]+(?=["'])/g);
}

/** Cargo writes its lockfile in one layout, which is read far faster than TOML in general. */
export function readLock(text: string): { name: string; version: string; source?: string }[] {
  const packages = text.matchAll(/^name = "(.+?)".*\s+version = "(.+?)"(?:\s+source = "(.+?)")?/gm);
  return Array.from(packages, ([, name = '', version = '', source]) => ({ name, version, source }));
}
