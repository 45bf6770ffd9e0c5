import { cached, type Project } from '../../../../deps/project/project';
import type { PackageUse, Resolved } from '../../../../deps/reference';
import { environmentOf } from '../installed/environment';
import { installedDistribution, topLevelNames } from '../installed/site';
import {
  allManifests,
  manifestsOver,
  ownDistributions,
  type PythonManifestFile,
} from '../manifest/manifests';
import type { Requirement } from '../../formats/model';
import { normalise } from '../../formats/names';
import { installationOf, type Installation } from '../registry/indexes';
import { requirementUse } from '../requirement-use';
import { isNamedAfter, provides, modulesOf, providersOf } from '../well-known';
import type { Range } from '../../../../formats/positions';
import type { SourceText } from '../../../../deps/ecosystem';

export interface DeclaredDistribution {
  /** Normalised. */
  name: string;
  requirement: Requirement;
  installation: Installation;
}

/** The text whose imports are being resolved. */
export interface PythonFileContext {
  project: Project;
  source: SourceText;
  folder: string;
  /** Its Python code. For a notebook, that is not the source's text. */
  code: string;
  /** What the text itself declares, in a script block or a `%pip install` line. */
  own: DeclaredDistribution[];
}

/** Plugins and stubs, which a tool loads and no code imports under another name. */
const NEVER_IMPORTED =
  /^(types|pytest|flake8|pylint|mkdocs|sphinx|sphinxcontrib|tox|hatch|setuptools)-|-stubs$/;

export function declarationsOf(
  requirements: Requirement[],
  installation: Installation,
): DeclaredDistribution[] {
  return requirements.map((requirement) => ({
    name: normalise(requirement.name),
    requirement,
    installation,
  }));
}

function declarationsIn(project: Project, files: Iterable<PythonManifestFile>): DeclaredDistribution[] {
  return [...files].flatMap((one) => declarationsOf(one.manifest.requirements, installationOf(project, one)));
}

const declarationsOver = cached((project, folder: string): DeclaredDistribution[] =>
  declarationsIn(project, manifestsOver(project, folder)),
);

const allDeclarations = cached((project): DeclaredDistribution[] =>
  declarationsIn(project, allManifests(project).values()),
);

function search(
  { project, folder, own }: PythonFileContext,
  matches: (name: string) => boolean,
): DeclaredDistribution | undefined {
  const isMatch = ({ name }: DeclaredDistribution): boolean => matches(name);
  return (
    own.find(isMatch) ??
    declarationsOver(project, folder).find(isMatch) ??
    allDeclarations(project).find(isMatch)
  );
}

/** The declared distribution that is known to have this top-level module. */
export function declaredProvider(site: PythonFileContext, module: string): DeclaredDistribution | undefined {
  const namesakes = [normalise(module), ...providersOf(module)];
  return search(site, (name) => namesakes.includes(name));
}

/** A declared distribution that is not installed, and whose name says that it may have this module. */
export function likelyProvider(site: PythonFileContext, module: string): DeclaredDistribution | undefined {
  const environment = environmentOf(site.project, site.folder);
  return search(
    site,
    (name) => isNamedAfter(name, module) && !installedDistribution(site.project, environment, name),
  );
}

export function isDeclared(site: PythonFileContext, distribution: string): boolean {
  return search(site, (name) => name === distribution) !== undefined;
}

export function declaredUse(
  project: Project,
  { requirement, installation }: DeclaredDistribution,
  { start, end }: Range,
): PackageUse | Resolved {
  return requirementUse(
    project,
    installation,
    { ...requirement, start, end, version: undefined },
    'declared-import',
  );
}

export const readImportedNames = (text: string): string[] =>
  [...text.matchAll(/^[ \t"]*(?:import|from) +(\w+)/gm)].map(([, name = '']) => name);

const importedNames = cached((project): string[] => {
  const sources = project.files.filter((file) => /\.(pyi?|ipynb)$/.test(file));
  return [...new Set(sources.flatMap((file) => project.parsed(file, readImportedNames) ?? []))];
});

function isAccountedFor(
  { project, folder, code }: PythonFileContext,
  { name }: DeclaredDistribution,
): boolean {
  if (modulesOf(name) || NEVER_IMPORTED.test(name) || ownDistributions(project).has(name)) return true;
  const installed = installedDistribution(project, environmentOf(project, folder), name);
  if (installed && topLevelNames(project, installed.metadata).size > 0) return true;
  // Code that imports it under its own name, or from its namespace, shows what it is called.
  const isItsName = (module: string): boolean =>
    provides(name, module) || (name.startsWith(`${normalise(module)}-`) && providersOf(module).length > 2);
  return readImportedNames(code).some(isItsName) || importedNames(project).some(isItsName);
}

/** A sentence on what else may supply an import that matches nothing. */
export async function unaccountedSupplier(site: PythonFileContext): Promise<string | undefined> {
  const { project, folder, own } = site;
  const candidates = [...own, ...declarationsOver(project, folder)];
  for (const declaration of candidates.filter((one) => !isAccountedFor(site, one))) {
    const use = declaredUse(project, declaration, declaration.requirement);
    // What no index has supplies nothing.
    const answers = use.type === 'package' && !use.present ? await use.lookUp(project.registries.ask) : [];
    if (answers.length === 0 || answers.some(({ status }) => status !== 'absent'))
      return `It may come from "${declaration.requirement.name}", whose import names can't be known until it is installed.`;
  }
  const partial = manifestsOver(project, folder).find(({ manifest }) => manifest.isPartial);
  const isInstalled = environmentOf(project, folder) !== undefined;
  return partial && !isInstalled
    ? `It may come from a dependency that ${partial.file} does not name outright.`
    : undefined;
}
