import path from 'node:path';
import { cached, type Project } from '../../../../deps/project/project';
import { grouped } from '../../../../formats/maps';
import { normalise } from '../../formats/names';
import type { Environment } from './environment';

export interface Distribution {
  /** Normalised. */
  name: string;
  version: string;
  /** Its .dist-info or .egg-info folder. */
  metadata: string;
}

interface SitePackages {
  distributions: Map<string, Distribution>;
  /** The site itself, and the folders that its `.pth` files add. */
  roots: string[];
  /** Top-level names that an editable install serves through an import hook. */
  hooked: Set<string>;
}

const readSite = cached((project, folder: string): SitePackages => {
  const site: SitePackages = { distributions: new Map(), roots: [folder], hooked: new Set() };
  for (const entry of project.list(folder)) {
    const file = path.join(folder, entry);
    const [, typed, version = ''] =
      /^(.+?)(?:-(\d[^-]*).*)?\.(?:dist-info|egg-info|egg-link)$/.exec(entry) ?? [];
    if (typed) site.distributions.set(normalise(typed), { name: normalise(typed), version, metadata: file });
    else if (entry.endsWith('.pth')) {
      const lines = project.read(file)?.match(/^(?!#|import\s).*\S/gm) ?? [];
      site.roots.push(...lines.map((line) => path.resolve(folder, line)));
    } else if (/^_+editable.*\.py$/.test(entry)) {
      for (const [, name = ''] of project
        .read(file)
        ?.matchAll(/(?:[{,]|map_module\()\s*'(\w+)[\w.]*'[:,]/g) ?? [])
        site.hooked.add(name);
    }
  }
  return site;
});

export function sitesOf(project: Project, environment: Environment | undefined): SitePackages[] {
  return environment?.sites.map((folder) => readSite(project, folder)) ?? [];
}

export function installedDistribution(
  project: Project,
  environment: Environment | undefined,
  name: string,
): Distribution | undefined {
  return sitesOf(project, environment)
    .map((site) => site.distributions.get(name))
    .find(Boolean);
}

/** Whether an installed distribution lists this one as a requirement. The project's own install doesn't count. */
export function isRequiredIn(project: Project, environment: Environment | undefined, name: string): boolean {
  return sitesOf(project, environment)
    .flatMap((site) => [...site.distributions.values()])
    .filter(({ metadata }) => !project.isFile(path.join(metadata, 'direct_url.json')))
    .flatMap(
      ({ metadata }) =>
        project.skim(path.join(metadata, 'METADATA'))?.match(/(?<=^Requires-Dist: )[\w.-]+/gm) ?? [],
    )
    .some((required) => normalise(required) === name);
}

const readOwners = cached((project, folder: string): Map<string, string[]> => {
  const distributions = [...readSite(project, folder).distributions.values()];
  return grouped(
    distributions.flatMap(({ name, metadata }) =>
      [...topLevelNames(project, metadata)].map((one) => [one, name]),
    ),
  );
});

/** The import names that a distribution's metadata lists. */
export function topLevelNames(project: Project, metadata: string): Set<string> {
  const listing =
    project.read(path.join(metadata, 'top_level.txt')) ?? project.read(path.join(metadata, 'RECORD'));
  return new Set(listing?.match(/^\w+(?=[/.]|\r?$)/gm));
}

/** The installed distributions that own a top-level module. It reads every one's metadata, so ask last. */
export function ownersOf(project: Project, environment: Environment, module: string): string[] {
  return environment.sites.flatMap((folder) => readOwners(project, folder).get(module) ?? []);
}
