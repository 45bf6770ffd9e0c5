import path from 'node:path';
import { foldersAbove } from '../../../../platform/paths';
import { readJson } from '../../../formats/json';
import { stringAt } from '../../../formats/tree';
import { isPassedOver } from '../../../project/listing';
import { folderOf, type Project } from '../../../project/project';
import { importMapEntries } from '../manifest/check';
import { inFolder, manifestsOver } from '../manifest/manifests';
import { aliasMatcher, readConfigAliases } from './config-aliases';
import type { Site } from './site';
import { compilerSettings } from './tsconfig';

type Matcher = (request: string) => boolean;

const TOOL_CONFIG =
  /(^|\/)([^/]*(config|conf|alias(es)?|webpack|rollup|esbuild|karma|gulpfile|gatsby-node|config-overrides)(\.[\w-]+)*\.([cm]?[jt]s|json)|\.(babel|swc|umi)rc[^/]*|\.(storybook|vitepress|vuepress)\/[^/]+\.[cm]?[jt]s|(scripts\/)?(build|bundle)\.[cm]?[jt]s|package\.json)$/i;
/** Folders that projects commonly make a root for bare specifiers, by `NODE_PATH` or a bundler's setting. */
const SOURCE_ROOTS = ['', 'src', 'app', 'lib', '__mocks__', 'app/javascript', 'resources/js', 'assets/js'];
/** What documents call the reader's own folders. */
const CUSTOMARY_ALIAS =
  /^@?(src|app|apps|libs?|components?|utils?|hooks|pages|layouts?|assets|styles|services|stores?|config|shared|common|core|features|modules|models|views|helpers|constants|api|ui|server|client|tests?|workspace|repo|monorepo|local)\//;

function readImportMap(text: string): Matcher {
  return aliasMatcher(importMapEntries(readJson(text).root).map(({ key }) => key));
}

function readPageImportMap(text: string): Matcher {
  const json = /<script[^>]*type=["']?[\w-]*importmap[^>]*>([^]*?)<\/script/.exec(text)?.[1];
  return readImportMap(json ?? '');
}

function readRailsPins(text: string): Matcher {
  return aliasMatcher(
    Array.from(text.matchAll(/(?:^\s*pin|under:)\s*["']([^"']+)/gm), ({ 1: name = '' }) => name),
  );
}

/** A pattern that begins with `*`, such as `*.svg`, describes a kind of file and vouches for no package. */
function readAmbientModules(text: string): Matcher {
  const names = Array.from(text.matchAll(/\bdeclare\s+module\s+['"]([^'"]+)/g), ({ 1: name = '' }) => name);
  const [exact, patterns] = [new Set(names), aliasMatcher(names.filter((name) => name.includes('*')))];
  return (request) => exact.has(request) || patterns(request);
}

/** Whether a file, such as a package's types, has `declare module` for this specifier. */
export function declaresModule(project: Project, file: string, request: string): boolean {
  return project.parsed(file, readAmbientModules)?.(request) ?? false;
}

function readerFor(file: string): ((text: string) => Matcher) | undefined {
  if (/\.d\.[cm]?ts$/.test(file)) return readAmbientModules;
  if (/(^|\/)(deno\.jsonc?|import[-_]?map\.json)$/.test(file)) return readImportMap;
  if (file.endsWith('.html')) return readPageImportMap;
  if (file.endsWith('config/importmap.rb')) return readRailsPins;
  return TOOL_CONFIG.test(file) && !/[tj]sconfig[^/]*\.json$/.test(file) ? readConfigAliases : undefined;
}

/** The files that may provide modules, by the folder of the package that each belongs to. */
function providersByPackage(project: Project): Map<string, string[]> {
  const packages = new Set(project.filesNamed('package.json').map(folderOf));
  const providers = new Map<string, string[]>();
  for (const file of project.files) {
    if (!readerFor(file) || isPassedOver(file)) continue;
    // Types are shared freely between the packages of a repository.
    const owner = file.includes('.d.')
      ? ''
      : (foldersAbove(file).find((folder) => packages.has(folder)) ?? '');
    providers
      .set(owner, providers.get(owner) ?? [])
      .get(owner)
      ?.push(file);
  }
  return providers;
}

function providerOf({ project, folder, request }: Site): string | undefined {
  const providers = project.memo(providersByPackage);
  const provides = (file: string, read = readerFor(file)): boolean =>
    (read && project.parsed(file, read)?.(request)) ?? false;
  const namedMaps = project.above(inFolder(folder, '_'), 'deno.json', 'deno.jsonc').flatMap((file) => {
    const map = stringAt(project.parsed(file, readJson)?.root, 'importMap');
    return map ? [path.posix.join(folderOf(file), map)] : [];
  });
  return (
    foldersAbove(inFolder(folder, '_'))
      .flatMap((above) => providers.get(above) ?? [])
      .find((file) => provides(file)) ?? namedMaps.find((file) => provides(file, readImportMap))
  );
}

/** Whether the request names a file or folder under an absolute `root`, with any extension. */
function existsUnder(project: Project, root: string, request: string): boolean {
  const target = path.join(root, request);
  const name = path.basename(target).replace(/\.[cm]?js$/, '');
  return project
    .list(path.dirname(target))
    .some(
      (other) =>
        other === name ||
        /^\.(d\.)?([cm]?[jt]sx?|json|vue|svelte)$/.test(
          other.startsWith(name) ? other.slice(name.length) : '',
        ) ||
        other === path.basename(target),
    );
}

/** A sentence on the setting by which the project maps this specifier, if there is one. It wins over a package. */
export function configuredAlias(site: Site): string | undefined {
  const { project, folder, request, source } = site;
  const { patterns, roots } = project.memo(compilerSettings, folder);
  const mapped = patterns.find(({ pattern }) => {
    const [head = '', tail] = pattern.split('*');
    if (tail === undefined) return request === head;
    // `@*` would vouch for every scope.
    if (head === '@')
      return roots.some((root) =>
        ['', 'src'].some((under) => existsUnder(project, path.join(root, under), request.slice(1))),
      );
    return request.startsWith(head) && request.endsWith(tail);
  });
  if (mapped) return `An alias from ${mapped.file}.`;
  if (roots.some((root) => existsUnder(project, root, request)))
    return "A file under the compiler's base folder.";
  if (readAmbientModules(source.text)(request)) return 'Declared in this file.';
  const provider = providerOf(site);
  return provider && `Provided by ${provider}.`;
}

/** A sentence on the project's own code that a specifier most likely means, when no package has its name. */
export function likelyOwnCode({ project, folder, request, source }: Site): string | undefined {
  if (source.isSnippet && CUSTOMARY_ALIAS.test(request)) return "Taken for one of the reader's own folders.";
  const homes = [...project.memo(manifestsOver, folder).map(({ file }) => folderOf(file)), ''];
  const roots = homes.flatMap((home) => SOURCE_ROOTS.map((root) => inFolder(home, root)));
  // A neighbour that merely shares the name of the package it wraps is not that package.
  if (request.includes('/')) roots.push(...foldersAbove(inFolder(folder, '_')));
  const own = path.posix.basename(source.file).replace(/\..*/, '');
  if (
    request !== own &&
    roots.some((root) => existsUnder(project, project.absolute(root), request.replace(/^@(?=.*\/)/, '')))
  )
    return 'A file of this project.';
  const isMocked =
    source.text.includes('virtual: true') &&
    new RegExp(`mock\\(\\s*['"]${request.replace(/\W/g, '\\$&')}['"]`, 'i').test(source.text);
  return isMocked ? 'A virtual mock of this file.' : undefined;
}

/** A bundler's configuration is a program, and can take aliases from a preset where we don't see them. */
export function hiddenAliasDoubt({ project, folder, request }: Site): string | undefined {
  if (!CUSTOMARY_ALIAS.test(request)) return undefined;
  const providers = foldersAbove(inFolder(folder, '_')).flatMap(
    (above) => project.memo(providersByPackage).get(above) ?? [],
  );
  const program = providers.find((file) =>
    /(vite|webpack|rollup|rspack|nuxt|astro|babel|metro)[^]*\.[cm]?[jt]s$/.test(file),
  );
  return program && `It may be an alias that ${program} takes from elsewhere.`;
}
