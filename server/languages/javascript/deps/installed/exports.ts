import { init } from 'es-module-lexer';
import type { Project } from '../../../../deps/project/project';
import { filesOf, isDeclaration } from './entries';
import { readCodeExports, readTypeExports } from './file-exports';

/** Beyond this many files, a package's exports count as unknown. */
const MOST_FILES = 1500;

const isCode = (file: string): boolean => /\.[cm]?js$/.test(file);

/** All names that the entries export, following wholesale re-exports; nothing if any file is open. */
function closure(
  project: Project,
  entries: string[],
  read: (file: string) => { names: string[]; passesOn: string[]; isOpen: boolean } | undefined,
  follows: (file: string) => boolean,
): Set<string> | undefined {
  const names = new Set<string>();
  const files = new Set(entries);
  for (const file of files) {
    const found = read(file);
    if (!found || found.isOpen || files.size > MOST_FILES) return undefined;
    for (const name of found.names) names.add(name);
    for (const specifier of found.passesOn) {
      const targets = filesOf(project, file, specifier).filter(follows);
      if (targets.length === 0) return undefined;
      for (const target of targets) files.add(target);
    }
  }
  return names;
}

const entriesOf = (key: string): string[] => key.split('\0');

function codeNames(project: Project, entry: string): Set<string> | undefined {
  return closure(
    project,
    [entry],
    (file) => (isCode(file) ? project.parsed(file, readCodeExports) : undefined),
    (file) => !isDeclaration(file) && !/\.[cm]?tsx?$/.test(file),
  );
}

function typeNames(project: Project, key: string): Set<string> | undefined {
  return closure(project, entriesOf(key), (file) => project.parsed(file, readTypeExports), isDeclaration);
}

function typeAndValueNames(project: Project, key: string): Set<string> | undefined {
  const read = (file: string): ReturnType<typeof readTypeExports> | undefined => {
    const found = project.parsed(file, readTypeExports);
    return found && { ...found, names: [...found.names, ...found.values] };
  };
  return closure(project, entriesOf(key), read, isDeclaration);
}

/** The names that a module can be shown to lack. */
interface ExportTable {
  lacks(name: string): boolean;
  /** Real names, for suggestions. */
  known(): Iterable<string>;
}

/**
 * The exports of a module with these entry files. Nothing is read until a name is asked for, and types only
 * when the code lacks it. `allowsTypes` says that the importer may name a type.
 */
export async function exportTable(
  project: Project,
  entries: string[],
  allowsTypes: boolean,
): Promise<ExportTable> {
  await init();
  const builds = entries.filter(isCode);
  const types = entries.filter(isDeclaration).join('\0');
  const inBuild = (file: string): Set<string> | undefined => project.memo(codeNames, file);
  const typesLack = (name: string, read = typeAndValueNames): boolean =>
    types !== '' && project.memo(read, types)?.has(name) === false;

  const lacks = (name: string): boolean => {
    if (builds.length === 0) return entries.every(isDeclaration) && typesLack(name);
    if (builds.some((file) => inBuild(file)?.has(name))) return false;
    const open = builds.filter((file) => !inBuild(file));
    if (open.length === 0) return !allowsTypes || !types || typesLack(name, typeNames);
    // A bundled CommonJS build can't be read, but its twin module and the types can speak for it.
    const hasTwin = builds.some((file) => inBuild(file) && project.parsed(file, readCodeExports)?.isModule);
    return hasTwin && typesLack(name) && !open.some((file) => project.read(file)?.includes(name));
  };
  return {
    lacks,
    known: () => builds.map(inBuild).find(Boolean) ?? project.memo(typeAndValueNames, types) ?? [],
  };
}
