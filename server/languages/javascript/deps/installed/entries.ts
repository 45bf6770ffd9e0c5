import path from 'node:path';
import { cached, type Project } from '../../../../deps/project/project';
import { remember } from '../../../../formats/maps';
import { manifestOf } from '../../formats/package-json';
import { splitSpecifier } from '../names';
import { installedPackage, type InstalledPackage } from './packages';

const ENTRY_FIELDS = ['main', 'module', 'browser', 'react-native', 'svelte', 'types', 'typings'];

export const isDeclaration = (file: string): boolean => /\.d\.[cm]?ts$/.test(file);

/** The files that a path may stand for with any extension, such as `.js`, `.d.ts`, `.ios.js` or `.scss`. */
function withExtensions(project: Project, base: string): string[] {
  const [folder, name] = [path.dirname(base), path.basename(base)];
  const stem = name.replace(/\.[cm]?js$/, '');
  // Where the extension is spelled out, only the file's types and its TypeScript source go with it.
  const extension = stem === name ? /^(\.(d|ios|android|native|web))?\.\w+$/ : /^(\.d)?\.[cm]?tsx?$/;
  const isVariant = (other: string): boolean =>
    other === name || (other.startsWith(stem) && extension.test(other.slice(stem.length)));
  return project
    .list(folder)
    .filter((other) => isVariant(other) && !/\.(map|md|flow|txt)$/.test(other))
    .map((other) => path.join(folder, other))
    .filter((file) => project.isFile(file));
}

/** The files that a path leads to by the rules that predate `exports`, for any tool. */
export function filesAt(project: Project, base: string): string[] {
  const files = withExtensions(project, base);
  if (!project.isFolder(base)) return files;
  const fields = project.parsed(path.join(base, 'package.json'), manifestOf) ?? {};
  const named = ENTRY_FIELDS.flatMap((field) =>
    typeof fields[field] === 'string' ? [path.join(base, fields[field])] : [],
  );
  const entries = [...named, ...(typeof fields.main === 'string' ? [] : [path.join(base, 'index')])];
  const places = entries.flatMap((entry) => [entry, path.join(entry, 'index')]);
  return [...new Set([...files, ...places.flatMap((place) => withExtensions(project, place))])];
}

/** Every path in a value of `exports`, under all conditions, since we can't know which tool will load it. */
function targetsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(targetsIn) : [];
}

export function subpathMap({ fields: { exports } }: InstalledPackage): Record<string, unknown> | undefined {
  if (exports === undefined || exports === null) return undefined;
  const hasSubpaths = typeof exports === 'object' && Object.keys(exports).some((key) => key.startsWith('.'));
  return hasSubpaths ? (exports as Record<string, unknown>) : { '.': exports };
}

/** The targets of the most specific key that matches `wanted`. */
export function mappedTargets(map: Record<string, unknown>, wanted: string): string[] {
  if (Object.hasOwn(map, wanted)) return targetsIn(map[wanted]);
  const [best] = Object.keys(map)
    .map((key) => ({ key, parts: key.replace(/\/$/, '/*').split('*') }))
    .filter(
      ({ parts: [head = '', tail] }) =>
        tail !== undefined && wanted.startsWith(head) && wanted.slice(head.length).endsWith(tail),
    )
    .sort((a, b) => (b.parts[0]?.length ?? 0) - (a.parts[0]?.length ?? 0) || b.key.length - a.key.length);
  if (!best) return [];
  const [head = '', tail = ''] = best.parts;
  const middle = wanted.slice(head.length, wanted.length - tail.length);
  return targetsIn(map[best.key]).map((target) => target.replace(/\/$/, '/*').replaceAll('*', () => middle));
}

/** The files that each subpath of the package in a folder has led to. */
const knownEntries = cached<[key: string], Map<string, string[]>>(() => new Map());

/** The files, of code and of types, that an import of `subpath` (empty, or `/sub/path`) may load. */
export function entryFiles(
  project: Project,
  installed: InstalledPackage | undefined,
  subpath: string,
): string[] {
  if (!installed) return [];
  const { folder, fields } = installed;
  return remember(knownEntries(project, folder), subpath, () => {
    const map = subpathMap(installed);
    if (!map)
      return filesAt(project, path.join(folder, subpath)).filter((file) =>
        file.startsWith(folder + path.sep),
      );
    const types = subpath === '' ? targetsIn([fields.types, fields.typings]) : [];
    const targets = [...mappedTargets(map, `.${subpath}`), ...types];
    return [...new Set(targets.flatMap((target) => filesAt(project, path.join(folder, target))))];
  });
}

/** The subpaths that a package offers: those of its `exports`, or else the files in one of its folders. */
export function modulesOf(project: Project, installed: InstalledPackage, parent = '/'): string[] {
  const map = subpathMap(installed);
  if (map) return Object.keys(map).flatMap((key) => (key.includes('*') ? [] : key.slice(1)));
  const files = project.list(path.join(installed.folder, parent));
  return ['', ...files.map((file) => path.posix.join(parent, file.replace(/(\.d)?\.[cm]?[jt]s$/, '')))];
}

/** The files that a specifier in `from` may load. */
export function filesOf(project: Project, from: string, specifier: string): string[] {
  if (specifier.startsWith('.')) return filesAt(project, path.join(path.dirname(from), specifier));
  const { name, subpath = '' } = splitSpecifier(specifier) ?? {};
  const installed = name && installedPackage(project, path.dirname(from), name);
  return installed && !installed.isLinked ? entryFiles(project, installed, subpath) : [];
}
