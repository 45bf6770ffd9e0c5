import path from 'node:path';
import { didYouMean, nearNames } from '../../../../deps/judge/near-names';
import type { Project } from '../../../../deps/project/project';
import { problem, type Problem } from '../../../../deps/reference';
import { entryFiles, filesAt, isDeclaration, subpathMap } from '../installed/entries';
import { installedPackage, type InstalledPackage } from '../installed/packages';
import { declarationOf } from '../manifest/manifests';
import { typesPackageOf } from '../names';
import { unknownCalls, unknownNames } from '../source/members';
import { isAddedByAugmentation } from './augmentations';
import { isMocked } from './patches';
import { declaresModule } from './providers';
import { allowsTypes, type JsFileContext } from './site';
import { missingSymbol, rangeOf } from './symbols';
import { compilerSettings } from './tsconfig';

/** An installed package under the name by which it is imported. */
export interface ImportTarget {
  installed: InstalledPackage;
  name: string;
  subpath: string;
}

const entryCache = (): Map<string, string[]> => new Map();

function entriesOf(project: Project, installed: InstalledPackage | undefined, subpath: string): string[] {
  if (!installed) return [];
  const cache = project.memo(entryCache, installed.folder);
  const entries = cache.get(subpath) ?? entryFiles(project, installed, subpath);
  cache.set(subpath, entries);
  return entries;
}

const titleOf = ({ installed, name }: ImportTarget): string =>
  `The installed ${name}${installed.version ? ` ${installed.version}` : ''}`;

function neighboursOf({ project }: JsFileContext, { installed, name, subpath }: ImportTarget): string[] {
  const map = subpathMap(installed);
  if (map)
    return Object.keys(map)
      .filter((key) => !key.includes('*'))
      .map((key) => name + key.slice(1));
  const parent = path.posix.dirname(subpath);
  return project
    .list(path.join(installed.folder, parent))
    .map((file) => path.posix.join(name, parent, file.replace(/(\.d)?\.[cm]?[jt]s$/, '')));
}

function checkAbsentSubpath(
  site: JsFileContext,
  target: ImportTarget,
  types: InstalledPackage | undefined,
): Problem[] {
  const { project, request, specifier, folder } = site;
  const { installed, subpath } = target;
  const ownTypes = [installed, types].flatMap((one) => entriesOf(project, one, '')).filter(isDeclaration);
  if (site.isGuarded || ownTypes.some((file) => declaresModule(project, file, request))) return [];
  // Old packages redirect files for browsers, and types for compilers, outside `exports`.
  const { browser, typesVersions } = installed.fields;
  if (JSON.stringify([browser, typesVersions]).includes(`${subpath.slice(1)}`)) return [];
  if (!subpathMap(installed) && typesVersions && allowsTypes(site) && site.isTypeOnly) return [];

  const onDisk = filesAt(project, path.join(installed.folder, subpath));
  if (onDisk.length === 0 && project.isFolder(path.join(installed.folder, subpath)) && !subpathMap(installed))
    return [];
  if (onDisk.length > 0) {
    if (site.isTypeOnly || !onDisk.some((file) => /\.([cm]?js|json)$/.test(file))) return [];
    const isLenient =
      project.memo(compilerSettings, folder).ignoresExports ||
      installedPackage(project, folder, 'react-native');
    const message = `${titleOf(target)} has the file for "${request}", but its "exports" leaves it out, so Node.js and most bundlers refuse it.`;
    return [
      problem(rangeOf(specifier), 'missing-module', request, message, {
        severity: isLenient ? 'warning' : 'error',
      }),
    ];
  }
  const suggestions = nearNames(request, new Set(neighboursOf(site, target)));
  const message = `${titleOf(target)} has no module "${request}".${didYouMean(suggestions)}`;
  return [problem(rangeOf(specifier), 'missing-module', request, message, { suggestions })];
}

/** Checks an import's subpath and names against the files of the installed package. */
export async function checkContents(site: JsFileContext, target: ImportTarget): Promise<Problem[]> {
  const { project, folder, request, specifier, names, wholes } = site;
  const { installed, name, subpath } = target;
  const types = installedPackage(project, folder, typesPackageOf(name));
  const own = entriesOf(project, installed, subpath.replace(/\/$/, ''));
  const entries = [...own, ...entriesOf(project, types, subpath)];
  if (entries.length === 0) return subpath.length > 1 ? checkAbsentSubpath(site, target, types) : [];
  // A query hands the file to a loader, and Flow keeps its types in files that we don't read.
  const isOpaque =
    request !== specifier.text ||
    (!allowsTypes(site) && (site.isTypeOnly || site.block.text.includes('@flow')));
  if (own.length === 0 || site.isGuarded || isOpaque || names.length + wholes.length === 0) return [];

  const table = await (await import('../installed/exports')).exportTable(project, entries, allowsTypes(site));
  const isKnown = (member: string): boolean =>
    member === 'default' ||
    !table.lacks(member) ||
    isMocked(site) ||
    (allowsTypes(site) && isAddedByAugmentation(project, site.source, member));
  // Without the package's types, nothing says which types it has.
  const hasTypes = entries.some(isDeclaration);
  const expectsTypes =
    site.isTypeOnly ||
    isDeclaration(site.source.file) ||
    (allowsTypes(site) && declarationOf(project, folder, typesPackageOf(name)));
  // In a JavaScript file, `import { type T }` is Flow's.
  const checked = names.filter(({ isType }) =>
    isType ? hasTypes && allowsTypes(site) : hasTypes || !expectsTypes,
  );
  const unknown = [
    ...unknownNames(site.block, checked, isKnown),
    ...wholes.flatMap((local) => unknownCalls(site.block, local, isKnown)),
  ];
  const owner = subpath ? `"${request}" of ${titleOf(target).replace('The', 'the')}` : titleOf(target);
  return unknown.map((symbol) => missingSymbol(symbol, owner, table.known()));
}
