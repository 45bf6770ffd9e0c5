import path from 'node:path';
import { didYouMean, nearNames } from '../../../../deps/judge/near-names';
import type { Project } from '../../../../deps/project/project';
import { problem, type Problem } from '../../../../deps/reference';
import { entryFiles, filesAt, isDeclaration, modulesOf, subpathMap } from '../installed/entries';
import { installedPackage, type InstalledPackage } from '../installed/packages';
import { declarationOf } from '../manifest/manifests';
import { typesPackageOf } from '../names';
import { unknownCalls, unknownNames } from '../source/members';
import { isMocked } from './patches';
import { declaresModule } from './providers';
import { allowsTypes, type JsFileContext } from './site';
import { missingSymbol, rangeOf } from './symbols';
import { compilerSettings } from './tsconfig';
import { filesUnder, hasWord } from '../../../../deps/deep/package-code';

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

const declarationFiles = (_: Project, folder: string): string[] => filesUnder(folder, /\.d\.[cm]?ts$/, 5000);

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
  const neighbours = modulesOf(project, installed, path.posix.dirname(subpath)).map(
    (one) => target.name + one,
  );
  const suggestions = nearNames(request, new Set(neighbours));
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

  const { exportTable } = await import('../installed/exports');
  const table = await exportTable(project, folder, installed, subpath.replace(/\/$/, ''));
  // A name that the code lacks may be a type, and whether it is one is left to TypeScript's checker.
  const mayBeType = (member: string): boolean => {
    const files = [installed, types ?? []]
      .flat()
      .flatMap((one) => project.memo(declarationFiles, one.folder));
    if (files.length === 0) return declarationOf(project, folder, typesPackageOf(name)) !== undefined;
    if (/^[A-Z]/.test(member) && !site.source.isSnippet) return true;
    return files.some((file) => hasWord(project.skim(file) ?? '', member));
  };
  const isKnown = (member: string): boolean =>
    member === 'default' ||
    !table.lacks(member) ||
    isMocked(site) ||
    (allowsTypes(site) && mayBeType(member));
  const checked =
    site.isTypeOnly || isDeclaration(site.source.file) ? [] : names.filter(({ isType }) => !isType);
  const unknown = [
    ...unknownNames(site.block, checked, isKnown),
    ...wholes.flatMap((local) => unknownCalls(site.block, local, isKnown)),
  ];
  const owner = subpath ? `"${request}" of ${titleOf(target).replace('The', 'the')}` : titleOf(target);
  return unknown.map((symbol) =>
    missingSymbol(symbol, owner, table.known(), table.whereToImport(symbol.text)),
  );
}
