import type { Project } from '../../../../deps/project/project';
import { entryFiles } from '../installed/entries';
import { installedPackage, type InstalledPackage } from '../installed/packages';
import { manifestsOver } from '../manifest/manifests';
import { splitSpecifier, typesPackageOf } from '../names';
import type { UndeclaredName } from './question';

/** The installed packages that bear on a declared type, by how much they may add to it. */
export interface Relatives {
  /** Those whose code stands behind the declarations, the nearest first. */
  owners: InstalledPackage[];
  /** The owners' names, or their scopes. */
  stems: string[];
  /** The code files by which the module, or else the first owner, is entered. */
  entries: string[];
  /** Those that build on an owner, or are named after one. */
  plugins: InstalledPackage[];
  /** The project's other dependencies. */
  others: InstalledPackage[];
}

const keysAt = ({ fields }: InstalledPackage, field: string): string[] => Object.keys(fields[field] ?? {});

function directDependencies(project: Project, folder: string): InstalledPackage[] {
  return project
    .memo(manifestsOver, folder)
    .flatMap(({ dependencies }) => [...dependencies.keys()])
    .flatMap((key) => installedPackage(project, folder, key) ?? []);
}

function dependenciesOf(project: Project, user: InstalledPackage): InstalledPackage[] {
  return keysAt(user, 'dependencies').flatMap((key) => installedPackage(project, user.folder, key) ?? []);
}

/** The packages with the code that a declaration file describes. */
function describedBy(project: Project, folder: string, file: string): InstalledPackage[] {
  const [, above = '', key = ''] = /^(.*)\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file) ?? [];
  if (!key.startsWith('@types/')) return [installedPackage(project, above, key) ?? []].flat();
  // Much of Node.js is native, and its modules are held against a table.
  if (key === '@types/node') return [];
  const own = installedPackage(project, folder, key.slice('@types/'.length).replace(/^(.+)__/, '@$1/'));
  if (own) return [own];
  // The types of `express` lie in `@types/express-serve-static-core`, which `@types/express` depends on.
  return project.memo(directDependencies, folder).filter(({ name = '' }) => {
    const types = installedPackage(project, folder, typesPackageOf(name));
    return types && keysAt(types, 'dependencies').includes(key);
  });
}

/** Nothing when no installed code stands behind the declarations, as with a host's globals. */
export function relativesOf(project: Project, folder: string, found: UndeclaredName): Relatives | undefined {
  const { name: key, subpath = '' } = (found.role === 'export' && splitSpecifier(found.owner)) || {};
  const imported = key ? installedPackage(project, folder, key) : undefined;
  const described = found.declarations.map((file) => describedBy(project, folder, file));
  const first = found.role === 'export' ? imported : described[0]?.[0];
  if (!first || first.isLinked) return undefined;
  const owners = [...new Set([first, ...described.flat()])];
  const entries = entryFiles(project, first, subpath).filter((file) => /\.[cm]?js$/.test(file));
  if (entries.length === 0 && found.role !== 'export' && !first.fields.exports) return undefined;

  const names = owners.map(({ name = '' }) => name);
  const stems = names.map((name) => name.replace(/^@([^/]+)\/.*/, '$1'));
  const isPlugin = (one: InstalledPackage, ...fields: string[]): boolean =>
    stems.some((stem) => one.name?.includes(stem)) ||
    fields.some((field) =>
      keysAt(one, field).some(
        (name) => names.includes(name) && !keysAt(one, 'peerDependenciesMeta').includes(name),
      ),
    );
  const direct = project.memo(directDependencies, folder);
  const indirect = direct.flatMap((one) => dependenciesOf(project, one));
  const plugins = new Set([
    ...direct.filter((one) => isPlugin(one, 'peerDependencies', 'dependencies')),
    ...indirect.filter((one) => isPlugin(one, 'peerDependencies')),
  ]);
  for (const owner of owners) plugins.delete(owner);
  const others = new Set([...direct, ...dependenciesOf(project, first)]);
  return {
    owners,
    stems,
    entries,
    plugins: [...plugins],
    others: [...others].filter((one) => !plugins.has(one) && !owners.includes(one)),
  };
}
