import type { Project } from '../../../../deps/project/project';
import { filesOnDisk, isNamed, isOnDisk, nameOf, versionsOnDisk } from '../artifact';
import { fillerFor, gradleScripts, isOwnGradleArtifact } from '../gradle/build';
import { parseCatalog } from '../gradle/catalog';
import { dependenciesIn, parseScript, pluginsIn } from '../gradle/script';
import { modelAt, modelOf, ownArtifacts, type Model } from '../maven/model';
import type { Artifact } from '../../formats/pom';

/** Something that may be on the class path of one of the repository's modules. */
export interface JavaLibrary {
  /** For messages: its coordinates, or its file. */
  title: string;
  group: string;
  /** Of every version on disk, since we may guess wrongly which one the build picks. */
  jars: string[];
  /** `exact`: the version that is asked for is on disk. `unsure`: which one is asked for is not known. */
  state: 'exact' | 'unsure' | 'absent';
}

/** A dependency, with the models whose dependency management applies to its own dependencies. */
type Root = [Artifact, Model[]];

function mavenRoots(project: Project): Root[] {
  return project
    .filesNamed('pom.xml')
    .filter((file) => !project.folders.isPassedOver(file))
    .map((file) => project.memo(modelAt, file))
    .flatMap((model) => model.dependencies.map((dependency): Root => [dependency, [model]]));
}

function gradleRoots(project: Project): Root[] {
  const catalogs = project.files
    .filter((file) => file.endsWith('.versions.toml'))
    .flatMap((file) => project.parsed(file, parseCatalog) ?? []);
  const declared: Artifact[] = catalogs.flatMap(({ libraries }) => libraries);
  const plugins: Artifact[] = catalogs.flatMap((catalog) => catalog.plugins);
  const platforms = declared.filter(({ artifact }) => artifact.endsWith('bom'));
  for (const file of project.memo(gradleScripts)) {
    const script = project.parsed(file, parseScript);
    if (!script) continue;
    const fill = fillerFor(project, file, script);
    plugins.push(...pluginsIn(script, fill));
    for (const one of dependenciesIn(script, fill))
      if (!one.isForBuild) (one.isPlatform ? platforms : declared).push(one);
  }
  // Spring Boot's plugin brings its bill of materials.
  const boot = plugins.find(({ group }) => group === 'org.springframework.boot');
  if (boot) platforms.push({ ...boot, artifact: 'spring-boot-dependencies' });
  const managers = platforms.flatMap((platform) => modelOf(project, platform) ?? []);
  return declared.map((one) => [{ ...one, version: one.version ?? managedBy(managers, one) }, managers]);
}

function managedBy(managers: Model[], wanted: Artifact): string | undefined {
  return managers.map((model) => model.managedVersion(wanted)).find(Boolean);
}

function libraryOf(project: Project, wanted: Artifact): JavaLibrary {
  const jarsOf = (version?: string): string[] => filesOnDisk(project, { ...wanted, version }, '.jar');
  const jars = [...new Set([wanted.version, ...versionsOnDisk(project, wanted)].flatMap(jarsOf))];
  const isKnown = /^\w[\w.-]*$/.test(wanted.version ?? '');
  // An artifact that has no jar at all, such as a bill of materials, is complete with its POM.
  const isThere =
    jarsOf(wanted.version).length > 0 ||
    (isOnDisk(project, wanted) && modelOf(project, wanted)?.hasJar === false);
  const state = isThere ? 'exact' : !isKnown && jars.length > 0 ? 'unsure' : 'absent';
  return {
    title: [nameOf(wanted), wanted.version].filter(Boolean).join(':'),
    group: wanted.group,
    jars,
    state,
  };
}

/** The declared dependencies of all the repository's builds, what those bring along, and the jars that lie in it. */
export function librariesOf(project: Project): JavaLibrary[] {
  const libraries = new Map<string, JavaLibrary>();
  const queue = [...mavenRoots(project), ...gradleRoots(project)];
  const directCount = queue.length;
  for (const [at, [wanted, managers]] of queue.entries()) {
    const key = `${nameOf(wanted)}:${wanted.version}`;
    if (libraries.has(key) || !isNamed(wanted)) continue;
    if (project.memo(ownArtifacts).has(nameOf(wanted)) || isOwnGradleArtifact(project, wanted)) continue;
    const library = libraryOf(project, wanted);
    // An indirect one that is not on disk was excluded, or lost to another version.
    libraries.set(
      key,
      at >= directCount && library.state === 'absent' ? { ...library, state: 'unsure' } : library,
    );
    const versions = library.state === 'exact' ? [wanted.version] : versionsOnDisk(project, wanted);
    for (const one of versions.flatMap(
      (version) => modelOf(project, { ...wanted, version })?.dependencies ?? [],
    )) {
      if (!one.isOptional && !/^(test|provided|system)$/.test(one.scope ?? ''))
        queue.push([{ ...one, version: managedBy(managers, one) ?? one.version }, managers]);
    }
  }
  const loose = project.files
    .filter(
      (file) =>
        file.endsWith('.jar') && !/-wrapper\.jar$|(^|\/)(resources|test[-_]?data|fixtures)\//.test(file),
    )
    .map((file): JavaLibrary => ({ title: file, group: '', jars: [project.absolute(file)], state: 'exact' }));
  return [...libraries.values(), ...loose];
}
