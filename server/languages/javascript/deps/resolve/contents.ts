import path from 'node:path';
import { lacking, problem, type Problem } from '../../../../deps/reference';
import { entryFiles, filesAt, isDeclaration, modulesOf, subpathMap } from '../installed/entries';
import { installedPackage, type InstalledPackage } from '../installed/packages';
import { declarationOf } from '../manifest/manifests';
import { typesPackageOf } from '../names';
import { unknownCalls, unknownNames } from '../source/members';
import { isMocked } from './patches';
import { declaresModule } from './providers';
import { allowsTypes, type JsFileContext } from './site';
import { compilerSettings } from './tsconfig';
import { filesUnder, hasWord } from '../../../../deps/deep/package-code';

const MOST_DECLARATION_FILES = 5000;

/** An installed package under the name by which it is imported. */
export interface ImportTarget {
  installed: InstalledPackage;
  name: string;
  subpath: string;
}

const titleOf = ({ installed, name }: ImportTarget): string =>
  `The installed ${name}${installed.version ? ` ${installed.version}` : ''}`;

function checkAbsentSubpath(
  site: JsFileContext,
  target: ImportTarget,
  types: InstalledPackage | undefined,
): Problem[] {
  const { project, request, specifier, folder } = site;
  const { installed, subpath } = target;
  const ownTypes = [installed, types].flatMap((one) => entryFiles(project, one, '')).filter(isDeclaration);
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
      compilerSettings(project, folder).ignoresExports || installedPackage(project, folder, 'react-native');
    const message = `${titleOf(target)} has the file for "${request}", but its "exports" leaves it out, so Node.js and most bundlers refuse it.`;
    return [problem(specifier, 'missing-module', request, message, isLenient ? { severity: 'warning' } : {})];
  }
  const known = modulesOf(project, installed, path.posix.dirname(subpath)).map((one) => target.name + one);
  return [
    lacking(
      'missing-module',
      { ...specifier, text: request },
      `${titleOf(target)} has no module "${request}".`,
      known,
    ),
  ];
}

/** Checks an import's subpath and names against the files of the installed package. */
export async function checkContents(site: JsFileContext, target: ImportTarget): Promise<Problem[]> {
  const { project, folder, request, specifier, names, wholes } = site;
  const { installed, name, subpath } = target;
  const types = installedPackage(project, folder, typesPackageOf(name));
  const own = entryFiles(project, installed, subpath.replace(/\/$/, ''));
  const entries = [...own, ...entryFiles(project, types, subpath)];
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
      .flatMap((one) => filesUnder(project, one.folder, /\.d\.[cm]?ts$/, MOST_DECLARATION_FILES));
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
  return unknown.map((symbol) => {
    const message = `${owner} has no export "${symbol.text}".`;
    return lacking('missing-symbol', symbol, message, table.known(), { homes: table.homesOf(symbol.text) });
  });
}
