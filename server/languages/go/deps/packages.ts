import path from 'node:path';
import { cached } from '../../../deps/project/project';
import { doubted, lacking, problem, resolved, type Reference } from '../../../deps/reference';
import { ownModules, type GoFileContext, type RequiredModule } from './build';
import { cachedFolder, holdsPackage } from './installed';
import { hasHost, isWithin, modulesAround, prefixesOf, repositoryOf } from './paths';
import { moduleUse } from './proxy';
import { goPaths } from './settings';
import type { Name } from './source';
import { isStandard, posesAsStandard, standardTable, unlessNewer } from './standard';

function ownPackage(
  { project, isSnippet }: GoFileContext,
  wanted: Name,
  home: string,
  rest: string,
): Reference {
  const folder = path.posix.join(home, rest);
  if (isSnippet || !project.isFolder(home) || project.isFolder(folder))
    return resolved(wanted, wanted.name, "Part of the project's own code.");
  const message = `There is no folder ${folder} for "${wanted.name}".`;
  return doubted(problem(wanted, 'missing-module', wanted.name, message), 'It may be generated later.');
}

function requiredPackage(
  site: GoFileContext,
  wanted: Name,
  prefix: string,
  dependency: RequiredModule,
): Reference {
  const { project, build } = site;
  const { name } = wanted;
  const { module, version } = dependency;
  const home = cachedFolder(project, dependency);
  const folder = home && path.join(home, name.slice(prefix.length));
  if (folder && holdsPackage(project, folder))
    return resolved(wanted, name, `Part of ${module} ${version}, in the module cache.`);

  // A module nested in the required one, or its next major version, may hold the package.
  const candidates = prefixesOf(name).filter((candidate) => candidate.length > prefix.length);
  const nested = { ...wanted, role: 'import' as const, candidates };
  if (folder && !site.isSnippet) {
    const message = `${module} ${version} has no package "${name}".`;
    if (candidates.length === 0) return problem(wanted, 'missing-module', name, message);
    return moduleUse(site, { ...nested, whenAbsent: { kind: 'missing-module', message } });
  }
  if (candidates.includes(repositoryOf(name) ?? '')) {
    const doubt = `It could still be a folder of ${prefix}, which is not downloaded.`;
    return moduleUse(site, { ...nested, doubt });
  }
  const vendor = !site.isSnippet && build.vendorFolders.find((one) => project.isFolder(`${one}/${prefix}`));
  if (vendor) {
    const message = `The copy of ${prefix} in ${vendor} has no package "${name}".`;
    return doubted(
      problem(wanted, 'missing-module', name, message),
      'If it is real, `go mod vendor` will add it.',
    );
  }
  return moduleUse(site, { ...wanted, name: module, role: 'declared-import', pinned: version });
}

const sourceFolders = cached((project): string[] => {
  const sources = project.files.filter((file) => file.endsWith('.go'));
  return [...new Set(sources.map((file) => path.posix.dirname(`/${file}`)))];
});

/** Without a go.mod, a package lies in GOPATH, and the project's own go by a path that nothing records. */
function isOutsideModules({ project }: GoFileContext, name: string): boolean {
  const tails = [
    name,
    name.slice(name.indexOf('/') + 1),
    name.slice((repositoryOf(name) ?? name).length + 1),
  ];
  const ownTails = posesAsStandard(name) ? [name] : tails.filter(Boolean);
  return (
    goPaths(project).some((home) => project.isFolder(path.join(home, 'src', name))) ||
    sourceFolders(project).some((folder) => ownTails.some((tail) => folder.endsWith(`/${tail}`)))
  );
}

function unknownStandard({ project, build, isSnippet }: GoFileContext, wanted: Name): Reference | undefined {
  const { name } = wanted;
  const message = `Go's standard library has no package "${name}".`;
  const found = lacking(
    'missing-module',
    { ...wanted, text: name },
    message,
    standardTable().packages.keys(),
  );
  // An excerpt's `app/models` belongs to the reader's own module.
  if (isSnippet && !posesAsStandard(name))
    return found.suggestions && doubted(found, 'It may be a module of its own.');
  if (!posesAsStandard(name) && !build.manifest && name.includes('/'))
    return doubted(found, 'No go.mod says what the project calls itself.');
  return unlessNewer(found, project, build);
}

/** Finds the module that provides a package, in the order that the `go` command does. */
export function resolvePackage(site: GoFileContext, wanted: Name): Reference | undefined {
  const { project, build } = site;
  const { name } = wanted;
  if (isStandard(name)) return resolved(wanted, name, 'Part of the standard library.');
  const vendored = build.vendorFolders
    .map((vendor) => `${vendor}/${name}`)
    .find((folder) => holdsPackage(project, folder));
  if (vendored) return resolved(wanted, name, `Vendored in ${vendored}.`);

  const own = ownModules(project);
  for (const prefix of prefixesOf(name)) {
    const dependency = build.dependencies.get(prefix);
    const home = dependency?.folder ?? own.get(prefix);
    if (home !== undefined) return ownPackage(site, wanted, home, name.slice(prefix.length + 1));
    if (dependency) return requiredPackage(site, wanted, prefix, dependency);
  }
  if (build.isUnreadable && !posesAsStandard(name)) return undefined;
  if (!build.manifest && isOutsideModules(site, name)) return undefined;
  if (!hasHost(name)) return unknownStandard(site, wanted);

  // A project's documents import its next major version, or its last, before and after it is tagged.
  const isOwnElsewhere = [...own.keys()].some((module) => isWithin(name, module.replace(/\/v\d+$/, '')));
  if (isOwnElsewhere && site.isSnippet) return undefined;
  return moduleUse(site, { ...wanted, role: 'import', candidates: modulesAround(name) });
}
