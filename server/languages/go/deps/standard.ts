import type { Project } from '../../../deps/project/project';
import { beyondTable, type Problem } from '../../../deps/reference';
import { lazyTable, wordSet } from '../../../deps/table';
import type { Build } from './build';
import { setting, toolchainFile } from './settings';

interface GoStandardTable {
  /** The minor number of the newest release: 27 for Go 1.27. */
  newest: number;
  /** Each package's exported names. Internal packages have none recorded. */
  packages: Record<string, string>;
}

/** cgo, the toolchain's own commands, and the packages that TinyGo and App Engine add. */
const SUPPLIED =
  /^(C|cmd\/.+|machine(\/.+)?|device(\/.+)?|runtime\/(volatile|interrupt)|appengine(_internal)?(\/.+)?)$/;

/** Compilers and ports that have a standard library of their own. */
const OTHER_LIBRARY = /(?<![!a-z])(gccgo|tinygo|baremetal|tamago|zos|hurd|nacl|goexperiment)(?![a-z])/;

export const standardTable = lazyTable('go-standard.json', ({ newest, packages }: GoStandardTable) => ({
  newest,
  packages: new Map(Object.entries(packages).map(([name, exported]) => [name, wordSet(exported)])),
  roots: new Set(Object.keys(packages).map((name) => name.replace(/\/.*/, ''))),
}));

export function isStandard(importPath: string): boolean {
  return standardTable().packages.has(importPath) || SUPPLIED.test(importPath);
}

/** Whether the path begins as standard ones do, like `crypto/...`. */
export function posesAsStandard(importPath: string): boolean {
  const root = importPath.replace(/\/.*/, '');
  return root !== 'internal' && standardTable().roots.has(root);
}

/** Whether a file's name or build constraint keeps it for a standard library that the table doesn't describe. */
export function isForOtherLibrary(file: string, text: string): boolean {
  const constraint = text.match(/^\/\/(go:build| \+build) .*/gm)?.join(' ') ?? '';
  const releases = constraint.match(/(?<=(?<!!)go1\.)\d+/g) ?? [];
  return (
    OTHER_LIBRARY.test(`${/_[^/]*$/.exec(file)?.[0]} ${constraint}`) ||
    releases.some((minor) => Number(minor) > standardTable().newest)
  );
}

/** The finding about an unknown standard name, or `unverified` if a newer Go may be building the project. */
export function unlessNewer(found: Problem, project: Project, build: Build): Problem {
  const releases = [
    ...[...build.files.values()].flatMap((file) => file.releases),
    setting(project, 'GOTOOLCHAIN'),
    toolchainFile(project, 'VERSION'),
  ];
  const used = Math.max(...releases.map((release) => Number(/1\.(\d+)/.exec(release)?.[1] ?? 0)));
  const { newest } = standardTable();
  return used > newest ? beyondTable(found, `Go 1.${newest}`, `Go 1.${used}`) : found;
}
