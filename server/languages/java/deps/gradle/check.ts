import path from 'node:path';
import type { SourceText } from '../../../../deps/ecosystem';
import { cached, type Project } from '../../../../deps/project/project';
import { resolved, unreadableManifest, type Reference } from '../../../../deps/reference';
import { isNamed, nameOf, type DeclaredArtifact } from '../artifact';
import { ownArtifacts } from '../maven/model';
import { artifactUse } from '../repositories';
import { fillerFor, isOwnGradleArtifact, ownBuilds } from './build';
import { parseCatalog } from './catalog';
import {
  entriesAround,
  entriesInScript,
  repositoriesFor,
  type GradleRepository,
  type Purpose,
} from './repositories';
import { dependenciesIn, parseScript, pluginsIn } from './script';

const isPortal = ({ kind }: GradleRepository): boolean => kind === 'gradlePluginPortal';
const serving = (entries: GradleRepository[], ...purposes: Purpose[]): GradleRepository[] =>
  entries.filter(({ purpose }) => purposes.includes(purpose));

const localArchives = cached((project): string[] =>
  project.files.filter((file) => /\.[aj]ar$/.test(file)).map((file) => path.posix.basename(file)),
);

function checkDependency(
  project: Project,
  declared: DeclaredArtifact,
  entries: GradleRepository[],
): Reference[] {
  if (!isNamed(declared)) return [];
  const name = nameOf(declared);
  if (isOwnGradleArtifact(project, declared) || ownArtifacts(project).has(name))
    return [resolved(declared, name, 'The build supplies or substitutes it.')];
  const isFlat =
    entries.some(({ kind }) => kind === 'flatDir') &&
    localArchives(project).some((file) => file.startsWith(declared.artifact));
  if (isFlat) return [resolved(declared, name, "Among the project's own archives.")];
  const { groups, includesOutside } = ownBuilds(project);
  const doubt =
    includesOutside || groups.has(declared.group)
      ? "Another of the project's builds may supply it."
      : undefined;
  return [artifactUse(project, declared, () => repositoriesFor(project, entries, declared), doubt)];
}

/** The Plugin Portal is not asked, so a plugin is only judged where the build has put other repositories in its place. */
function checkPlugin(project: Project, marker: DeclaredArtifact, all: GradleRepository[]): Reference[] {
  const entries = serving(all, 'pluginManagement');
  return entries.length === 0 || entries.some(isPortal) ? [] : checkDependency(project, marker, entries);
}

/** A document can name any host, so the repositories of an excerpt are never asked. */
function ofExcerpt(entry: GradleRepository): GradleRepository {
  return entry.kind === 'maven' ? { ...entry, kind: "the excerpt's maven" } : entry;
}

export function checkScript({ file, text, isSnippet }: SourceText, project: Project): Reference[] {
  const script = parseScript(text);
  const fill = fillerFor(project, file, script);
  const own = isSnippet ? entriesInScript(project, file, script).map(ofExcerpt) : [];
  const entries = [...own, ...entriesAround(project, file)];
  const forBuild = serving(entries, 'buildscript', 'pluginManagement');
  // Gradle also looks for the build's own class path where it finds plugins.
  const portal: GradleRepository[] =
    serving(entries, 'buildscript').length > 0
      ? []
      : [{ file, purpose: 'buildscript', kind: 'gradlePluginPortal' }];
  return [
    ...dependenciesIn(script, fill).flatMap((one) =>
      checkDependency(
        project,
        one,
        one.isForBuild ? [...forBuild, ...portal] : serving(entries, 'dependencies'),
      ),
    ),
    ...pluginsIn(script, fill).flatMap((marker) => checkPlugin(project, marker, entries)),
  ];
}

export function checkCatalog({ file, text }: SourceText, project: Project): Reference[] {
  const { libraries, plugins, fault } = parseCatalog(text);
  if (fault) return [unreadableManifest(file, fault)];
  const entries = entriesAround(project, file);
  // The repositories of the build's own logic count for the libraries that may be part of it.
  const entriesFor = ({ alias, artifact }: (typeof libraries)[0]): GradleRepository[] =>
    entries.filter(
      (entry) =>
        (entry.purpose === 'dependencies' && !isPortal(entry)) ||
        /gradle|plugin/i.test(alias + artifact) ||
        project.read(entry.file)?.includes(`.${alias.replace(/[-_]/g, '.')}`),
    );
  return [
    ...libraries.flatMap((library) => checkDependency(project, library, entriesFor(library))),
    ...plugins.flatMap((marker) => checkPlugin(project, marker, entries)),
  ];
}
