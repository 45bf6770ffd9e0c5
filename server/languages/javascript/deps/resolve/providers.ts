import path from 'node:path';
import { foldersAbove } from '../../../../platform/paths';
import { readJson } from '../../../../formats/json';
import { stringAt } from '../../../../formats/tree';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { grouped } from '../../../../formats/maps';
import { importMapEntries } from '../manifest/check';
import { aliasMatcher, readConfigAliases, type Matcher } from './tool-config';

const TOOL_CONFIG =
  /(^|\/)([^/]*(config|conf|alias(es)?|webpack|rollup|esbuild|karma|gulpfile|gatsby-node|config-overrides)(\.[\w-]+)*\.([cm]?[jt]s|json)|\.(babel|swc|umi)rc[^/]*|\.(storybook|vitepress|vuepress)\/[^/]+\.[cm]?[jt]s|(build|bundle)\.[cm]?[jt]s|package\.json)$/i;
const AMBIENT_TYPES = /\.d\.[cm]?ts$|(^|\/)(typings|globals?|shims?|ambient|declarations|modules)\.ts$/;

function readImportMap(text: string): Matcher {
  return aliasMatcher(importMapEntries(readJson(text).root).map(({ key }) => key));
}

function readPageImportMap(text: string): Matcher {
  return readImportMap(/<script[^>]*type=["']?[\w-]*importmap[^>]*>([^]*?)<\/script/.exec(text)?.[1] ?? '');
}

function readRailsPins(text: string): Matcher {
  return aliasMatcher(
    Array.from(text.matchAll(/(?:^\s*pin|under:)\s*["']([^"']+)/gm), ({ 1: name = '' }) => name),
  );
}

/** A pattern that begins with `*`, such as `*.svg`, describes a kind of file and vouches for no package. */
export function readAmbientModules(text: string): Matcher {
  const names = Array.from(text.matchAll(/\bdeclare\s+module\s+['"]([^'"]+)/g), ({ 1: name = '' }) => name);
  const matchesPattern = aliasMatcher(names.filter((name) => name.includes('*')));
  return (request) => names.includes(request) || matchesPattern(request);
}

/** Whether a file, such as a package's types, has `declare module` for this specifier. */
export function declaresModule(project: Project, file: string, request: string): boolean {
  return project.parsed(file, readAmbientModules)?.(request) ?? false;
}

function readerFor(file: string): ((text: string) => Matcher) | undefined {
  if (AMBIENT_TYPES.test(file)) return readAmbientModules;
  if (/(^|\/)(deno\.jsonc?|import[-_]?map\.json)$/.test(file)) return readImportMap;
  if (file.endsWith('.html')) return readPageImportMap;
  if (file.endsWith('config/importmap.rb')) return readRailsPins;
  const name = file.split('/').slice(-2).join('/');
  return TOOL_CONFIG.test(name) && !/[tj]sconfig[^/]*\.json$/.test(name) ? readConfigAliases : undefined;
}

/** The files that may provide modules, by the folder of the package that each belongs to. */
const providersByPackage = cached((project): Map<string, string[]> => {
  const packages = new Set(project.filesNamed('package.json').map(folderOf));
  const providers = project.files.filter((file) => readerFor(file) && !project.folders.isPassedOver(file));
  // Types are shared freely between the packages of a repository.
  const ownerOf = (file: string): string | undefined =>
    AMBIENT_TYPES.test(file) ? '' : foldersAbove(file).find((folder) => packages.has(folder));
  return grouped(providers.map((file) => [ownerOf(file) ?? '', file]));
});

function providersOver(project: Project, folder: string): string[] {
  return foldersAbove(path.posix.join(folder, '_')).flatMap(
    (above) => providersByPackage(project).get(above) ?? [],
  );
}

/** The configuration files of bundlers, compilers and test runners that may apply to a folder. */
export function toolConfigsOver(project: Project, folder: string): string[] {
  return providersOver(project, folder).filter((file) => readerFor(file) === readConfigAliases);
}

/** The configuration, import map or declaration file that provides a module to the files of a folder. */
export function providerOf(project: Project, folder: string, request: string): string | undefined {
  const provides = (file: string, read = readerFor(file)): boolean =>
    (read && project.parsed(file, read)?.(request)) ?? false;
  const namedMaps = project.inAndAbove(folder, 'deno.json', 'deno.jsonc').flatMap((file) => {
    const map = stringAt(project.parsed(file, readJson)?.root, 'importMap');
    return map ? [path.posix.join(folderOf(file), map)] : [];
  });
  return (
    providersOver(project, folder).find((file) => provides(file)) ??
    namedMaps.find((file) => provides(file, readImportMap))
  );
}
