import type { Project } from '../../../deps/project/project';
import type { Problem } from '../../../deps/reference';
import { beyondTable } from '../../../deps/lacking';
import { lazyTable, wordSet } from '../../../deps/table';
import type { Build } from './build';
import { setting, toolchainFile } from './settings';
import { remember } from '../../../deps/project/disk';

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

const table = lazyTable('go-standard.json', ({ newest, packages }: GoStandardTable) => ({
  newest,
  packages: new Map(Object.entries(packages)),
  roots: new Set(Object.keys(packages).map((name) => name.replace(/\/.*/, ''))),
}));

const knownExports = new Map<string, Set<string>>();

export function isStandard(importPath: string): boolean {
  return table().packages.has(importPath) || SUPPLIED.test(importPath);
}

export function standardPackages(): Iterable<string> {
  return table().packages.keys();
}

/** Whether the path begins as standard ones do, like `crypto/...`. */
export function posesAsStandard(importPath: string): boolean {
  const root = importPath.replace(/\/.*/, '');
  return root !== 'internal' && table().roots.has(root);
}

export function standardExports(importPath: string): ReadonlySet<string> | undefined {
  const names = table().packages.get(importPath);
  return names ? remember(knownExports, importPath, () => wordSet(names)) : undefined;
}

/** Whether a file's name or build constraint keeps it for a standard library that the table doesn't describe. */
export function isForOtherLibrary(file: string, text: string): boolean {
  const constraint = text.match(/^\/\/(go:build| \+build) .*/gm)?.join(' ') ?? '';
  const releases = constraint.match(/(?<=(?<!!)go1\.)\d+/g) ?? [];
  return (
    OTHER_LIBRARY.test(`${/_[^/]*$/.exec(file)?.[0]} ${constraint}`) ||
    releases.some((minor) => Number(minor) > table().newest)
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
  const { newest } = table();
  return used > newest ? beyondTable(found, `Go 1.${newest}`, `Go 1.${used}`) : found;
}
