import type { SourceText } from '../../../../deps/ecosystem';
import { readJson } from '../../../../formats/json';
import { entriesAt, stringAt, type DataEntry, type DataNode } from '../../../../formats/tree';
import { folderOf, type Project } from '../../../../deps/project/project';
import { resolved, unreadableManifest, type Reference } from '../../../../deps/reference';
import { readSpec } from '../names';
import { localOrigin, npmSpecifierUse, packageUse } from '../package-use';
import type { Range } from '../../../../formats/positions';
import { dependencyEntries } from '../../formats/package-json';
import { catalogsIn, overrideEntries, workspaceSettings } from './workspace-settings';

/** Where `part` stands in a range of the text; the whole range if it is spelled with escapes. */
function rangeOf(part: string, within: Range, text: string, fromEnd = false): Range {
  const typed = text.slice(within.start, within.end);
  const at = fromEnd ? typed.lastIndexOf(part) : typed.indexOf(part);
  return at < 0 ? within : { start: within.start + at, end: within.start + at + part.length };
}

async function checkEntry(
  { key, keyRange, node }: DataEntry,
  source: SourceText,
  project: Project,
  isOverride = false,
): Promise<Reference[]> {
  const typed = stringAt(node);
  if (typed === undefined || (isOverride && /^(\$|-$)/.test(typed))) return [];
  const folder = folderOf(source.file);
  const spec = readSpec(key, typed);
  if (spec.from === 'catalog')
    return [resolved(keyRange, key, `Its version is in the ${spec.catalog} catalog, and is checked there.`)];
  if (spec.from === 'elsewhere') return [resolved(keyRange, key, "It doesn't come from the npm registry.")];
  const { name, wanted } = spec;
  const origin = await localOrigin(project, folder, name);
  if (origin) return [resolved(keyRange, key, origin)];

  const isOverridden = !isOverride && (await workspaceSettings(project, folder)).overrides.has(key);
  const use = packageUse(project, folder, {
    ...(name === key ? rangeOf(name, keyRange, source.text, true) : rangeOf(name, node, source.text)),
    name,
    key,
    role: 'declaration',
    wanted: isOverridden ? undefined : { ...rangeOf(wanted, node, source.text, true), text: wanted },
  });
  const doubt =
    isOverride && name === key ? 'An override of a package that nothing needs has no effect.' : undefined;
  return [{ ...use, doubt }];
}

async function checkSharedSpecs(
  root: DataNode | undefined,
  source: SourceText,
  project: Project,
): Promise<Reference[]> {
  const checks = [
    ...catalogsIn(root).flatMap(([, entries]) => entries.map((entry) => checkEntry(entry, source, project))),
    ...overrideEntries(root).map((entry) => checkEntry(entry, source, project, true)),
  ];
  return (await Promise.all(checks)).flat();
}

/** Packages with a binary for each platform are published together with the one that lists them. */
function isReleasedAlongside({ key, node }: DataEntry, root: DataNode | undefined): boolean {
  return (
    /-(darwin|linux|win32|windows|android|freebsd|wasm32)\b/.test(key) &&
    stringAt(node) === stringAt(root, 'version')
  );
}

/** A script's text. JSON's escapes become blanks around the character, which keeps every offset. */
function scriptOf({ start, end }: Range, text: string): Reference {
  let isOpening = false;
  const unescape = (_: string, escaped: string): string => {
    if (escaped !== '"') return escaped === 'n' ? ' \n' : `\\${escaped}`;
    isOpening = !isOpening;
    return isOpening ? ' "' : '" ';
  };
  return { type: 'script', start, text: text.slice(start, end).replace(/\\(.)/g, unescape) };
}

export async function checkPackageJson(source: SourceText, project: Project): Promise<Reference[]> {
  const { root, fault } = readJson(source.text);
  if (fault) return [unreadableManifest(source.file, fault)];
  const entries = dependencyEntries(root).filter((entry) => !isReleasedAlongside(entry, root));
  return [
    ...(await Promise.all(entries.map((entry) => checkEntry(entry, source, project)))).flat(),
    ...(await checkSharedSpecs(root, source, project)),
    ...entriesAt(root, 'scripts').map(({ node }) => scriptOf(node, source.text)),
  ];
}

/** pnpm-workspace.yaml or .yarnrc.yml. */
export async function checkCatalogs(source: SourceText, project: Project): Promise<Reference[]> {
  const { root, fault } = (await import('../../../../formats/yaml')).readYaml(source.text);
  return fault ? [unreadableManifest(source.file, fault)] : checkSharedSpecs(root, source, project);
}

export function importMapEntries(root: DataNode | undefined): DataEntry[] {
  return [...entriesAt(root, 'imports'), ...entriesAt(root, 'scopes').flatMap(({ node }) => entriesAt(node))];
}

/** deno.json, or an import map of its own. */
export function checkImportMap(source: SourceText, project: Project): Reference[] {
  const { root, fault } = readJson(source.text);
  if (fault) return [unreadableManifest(source.file, fault)];
  const folder = folderOf(source.file);
  return [
    ...importMapEntries(root).flatMap(({ node }) =>
      npmSpecifierUse(project, folder, stringAt(node) ?? '', node.start),
    ),
    ...entriesAt(root, 'tasks')
      .filter(({ node }) => !node.entries)
      .map(({ node }) => scriptOf(node, source.text)),
  ];
}
