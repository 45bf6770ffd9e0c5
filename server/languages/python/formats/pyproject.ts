import { readToml } from '../../../formats/toml';
import {
  entriesAt,
  itemsAt,
  nodeAt,
  nodesAt,
  stringAt,
  type DataEntry,
  type DataNode,
} from '../../../formats/tree';
import { normalise } from './names';
import { emptyManifest, NO_INDEX, type Index, type PythonManifest, type Requirement } from './model';
import { addEntry, DIRECT, FROM_CONDA } from './requirement';

/** Where requirements are listed; `*` is any key. */
const LISTS = [
  'dependencies',
  'build-system.requires',
  'project.dependencies',
  'project.optional-dependencies.*',
  'dependency-groups.*',
  'tool.uv.dev-dependencies',
  'tool.uv.constraint-dependencies',
  'tool.uv.build-constraint-dependencies',
  'tool.pdm.dev-dependencies.*',
  'tool.rye.dev-dependencies',
  'tool.hatch.envs.*.dependencies',
  'tool.hatch.envs.*.extra-dependencies',
  'tool.flit.metadata.requires',
];
const POETRY_TABLES = [
  'tool.poetry.dependencies',
  'tool.poetry.dev-dependencies',
  'tool.poetry.group.*.dependencies',
];
const DIRECT_KEYS = ['git', 'path', 'url', 'file', 'workspace', 'hg', 'svn', 'bzr'];

const nodesMatching = (root: DataNode | undefined, pattern: string): DataNode[] =>
  nodesAt(root, ...pattern.split('.'));

function stringsIn(node: DataNode | undefined): string[] {
  return (node?.items ?? [node]).flatMap((one) => stringAt(one) ?? []);
}

/** Where a table, or any of a list of tables for different platforms, takes a requirement from. */
function sourceIn(node: DataNode): Pick<Requirement, 'origin' | 'index'> {
  const choices = node.items ?? [node];
  if (choices.some((choice) => DIRECT_KEYS.some((key) => nodeAt(choice, key)))) return { origin: DIRECT };
  const index = choices
    .map((choice) => stringAt(choice, 'index') ?? stringAt(choice, 'source'))
    .find(Boolean);
  return index ? { index } : {};
}

/** `name = "^1.2"` or `name = { version = "^1.2", ... }`, as Poetry and Pipenv write it. */
function keyedRequirement({ key, keyRange, node }: DataEntry): Requirement {
  const { start, end, value } = nodeAt(node, 'version') ?? node;
  const version = typeof value === 'string' ? { start, end, text: value } : undefined;
  return { name: key.replace(/\[.*/, ''), ...keyRange, version, ...sourceIn(node) };
}

/** The addresses under a key, which holds one or a list. */
function indexesAt(table: DataNode | undefined, key: string, role: Index['role']): Index[] {
  return stringsIn(nodeAt(table, key)).map((address) => ({ address, role }));
}

function namedIndex(table: DataNode, role: Index['role']): Index {
  return { address: stringAt(table, 'url') ?? '', name: stringAt(table, 'name'), role };
}

/** From uv.toml, or from `tool.uv`. */
export function uvIndexes(settings: DataNode | undefined): Index[] {
  const isSet = (node: DataNode | undefined, key: string): boolean => nodeAt(node, key)?.value === true;
  const roleOf = (table: DataNode): Index['role'] => {
    if (stringAt(table, 'format') === 'flat') return isSet(table, 'explicit') ? 'explicit' : 'links';
    return isSet(table, 'default') ? 'default' : isSet(table, 'explicit') ? 'explicit' : 'extra';
  };
  const plain = (key: string, role: Index['role']): Index[] =>
    [settings, nodeAt(settings, 'pip')].flatMap((table) => indexesAt(table, key, role));
  return [
    ...(isSet(settings, 'no-index') ? [NO_INDEX] : []),
    ...itemsAt(settings, 'index').map((table) => namedIndex(table, roleOf(table))),
    ...plain('index-url', 'default'),
    ...plain('extra-index-url', 'extra'),
    ...plain('find-links', 'links'),
  ];
}

/** Any primary source takes the public index's place, unless that is listed too. */
function poetryIndexes(sources: DataNode[]): Index[] {
  const isPrimary = (table: DataNode): boolean =>
    /^(primary|default)$/.test(stringAt(table, 'priority') ?? 'primary') &&
    nodeAt(table, 'secondary')?.value !== true;
  const own = sources.filter((table) => nodeAt(table, 'url'));
  const keepsPublic = sources.some(
    (table) => !own.includes(table) && stringAt(table, 'priority') !== 'explicit',
  );
  const replacement = keepsPublic ? undefined : own.findLast(isPrimary);
  return own.map((table) =>
    namedIndex(
      table,
      table === replacement ? 'default' : stringAt(table, 'priority') === 'explicit' ? 'explicit' : 'extra',
    ),
  );
}

function addLists(manifest: PythonManifest, root: DataNode | undefined): void {
  for (const pattern of LISTS) {
    for (const { value, start } of nodesMatching(root, pattern).flatMap((list) => itemsAt(list))) {
      // PDM writes `-e` before a path, and Hatch fills in `{placeholders}`.
      if (typeof value === 'string' && !/^-|^[^@]*\{/.test(value))
        addEntry(manifest, value, start, pattern !== 'project.dependencies');
    }
  }
}

/** pyproject.toml, or the metadata of an inline script block. */
export function readPyproject(text: string): PythonManifest {
  const { root, fault } = readToml(text);
  const [project, tool] = [nodeAt(root, 'project'), nodeAt(root, 'tool')];
  const [poetry, uv] = [nodeAt(tool, 'poetry'), nodeAt(tool, 'uv')];
  const manifest: PythonManifest = {
    ...emptyManifest(poetry ? 'poetry' : uv ? 'uv' : 'pip'),
    fault,
    name: stringAt(project, 'name') ?? stringAt(poetry, 'name'),
    python: stringAt(project ?? root, 'requires-python') ?? stringAt(poetry, 'dependencies', 'python'),
    sources: new Map(entriesAt(uv, 'sources').map(({ key, node }) => [normalise(key), sourceIn(node)])),
    includes: ['dependencies', 'optional-dependencies.*']
      .flatMap((key) => nodesMatching(tool, `setuptools.dynamic.${key}.file`))
      .flatMap(stringsIn),
    indexes: [
      ...uvIndexes(uv),
      ...poetryIndexes(itemsAt(poetry, 'source')),
      ...itemsAt(tool, 'pdm', 'source').map((table) =>
        namedIndex(table, stringAt(table, 'name') === 'pypi' ? 'default' : 'extra'),
      ),
    ],
  };
  addLists(manifest, root);
  const keyed = POETRY_TABLES.flatMap((pattern) =>
    nodesMatching(root, pattern)
      .flatMap((table) => entriesAt(table))
      .filter(({ key }) => key.toLowerCase() !== 'python')
      .map((entry) => ({ ...keyedRequirement(entry), isOptional: pattern !== 'tool.poetry.dependencies' })),
  );
  // Poetry's tables may add a source to what `project.dependencies` lists.
  for (const { name, origin, index } of keyed)
    if (origin ?? index) manifest.sources?.set(normalise(name), { origin, index });
  manifest.requirements.push(...keyed);
  addPixi(manifest, nodeAt(tool, 'pixi'));
  return manifest;
}

/** Pixi's tables stand at the top, under each feature, and under each target of either. */
function addPixi(manifest: PythonManifest, root: DataNode | undefined): void {
  const owners = ['', 'feature.*.', 'package.'].flatMap((owner) => [owner, `${owner}target.*.`]);
  const tables = (name: string): DataNode[] => owners.flatMap((owner) => nodesMatching(root, owner + name));
  const conda = ['', 'host-', 'build-', 'run-'].flatMap((kind) => tables(`${kind}dependencies`));
  for (const { key, keyRange } of conda.flatMap((table) => entriesAt(table)))
    if (key !== 'python') manifest.requirements.push({ name: key, ...keyRange, origin: FROM_CONDA });
  manifest.requirements.push(
    ...tables('pypi-dependencies').flatMap((table) => entriesAt(table).map(keyedRequirement)),
  );
  for (const options of ['pypi-options', 'workspace.pypi-options', 'project.pypi-options'].flatMap(tables)) {
    manifest.indexes.push(
      ...indexesAt(options, 'index-url', 'default'),
      ...indexesAt(options, 'extra-index-urls', 'extra'),
      ...itemsAt(options, 'find-links').flatMap((one) =>
        indexesAt(one, nodeAt(one, 'path') ? 'path' : 'url', 'links'),
      ),
    );
  }
}

export function readPixi(text: string): PythonManifest {
  const { root, fault } = readToml(text);
  const manifest = { ...emptyManifest(), fault };
  addPixi(manifest, root);
  return manifest;
}

export function readPipfile(text: string): PythonManifest {
  const { root, fault } = readToml(text);
  const categories = entriesAt(root).filter(({ key }) => !/^(source|requires|scripts|pipenv)$/.test(key));
  return {
    ...emptyManifest(),
    fault,
    requirements: categories.flatMap(({ node }) => entriesAt(node)).map(keyedRequirement),
    indexes: itemsAt(root, 'source').map((table, at) => namedIndex(table, at === 0 ? 'default' : 'extra')),
  };
}

/** A script's `# /// script` block (PEP 723), with offsets in the whole script. */
export function readScriptBlock(text: string): PythonManifest | undefined {
  const block = /^# \/\/\/ script[ \t]*\r?\n((?:#.*\r?\n)*?)# \/\/\/[ \t]*\r?$/m.exec(text);
  if (!block?.[1]) return undefined;
  const padding = ' '.repeat(text.indexOf('\n', block.index) + 1);
  return readPyproject(padding + block[1].replace(/^#/gm, ' '));
}
