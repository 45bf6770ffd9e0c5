import path from 'node:path';
import type { Project } from '../../../deps/project/project';
import type { Range } from '../../../formats/positions';
import type { Artifact } from '../formats/pom';
import { mavenSettings } from './maven/settings';

/** An artifact as a build file names it. The range covers its name. */
export interface DeclaredArtifact extends Artifact, Range {
  versionRange?: Range;
}

export const nameOf = ({ group, artifact }: Artifact): string => `${group}:${artifact}`;

/** Whether both parts are spelled out, with no variable left. */
export function isNamed({ group, artifact }: Artifact): boolean {
  return [group, artifact].every((part) => /^\w[\w-]*(\.[\w-]+)*$/.test(part));
}

/** Whether a version names one release: not a range, a snapshot, a variable or a stand-in such as `1.x`. */
export function isRelease(version = ''): boolean {
  return /^[rv]?\d[\w.-]*$/.test(version) && !/SNAPSHOT|\.[xyz]\b|\.\.|\.$/i.test(version);
}

export function gradleHome(project: Project): string {
  return project.env.GRADLE_USER_HOME || path.join(project.home, '.gradle');
}

/** The artifact's folders in Maven's local repository and in Gradle's cache. Each has a folder for each version. */
function homesOf(project: Project, { group, artifact }: Artifact): string[] {
  return [
    path.join(mavenSettings(project, '').localRepository, ...group.split('.'), artifact),
    path.join(gradleHome(project), 'caches', 'modules-2', 'files-2.1', group, artifact),
  ];
}

/** The downloaded files of one version. Gradle puts each in a folder named for its checksum. */
export function filesOnDisk(project: Project, wanted: Artifact, extension: string): string[] {
  if (!isNamed(wanted) || !wanted.version || !/^\w[\w.+-]*$/.test(wanted.version)) return [];
  const inside = (folder: string): string[] => project.list(folder).map((name) => path.join(folder, name));
  return homesOf(project, wanted)
    .flatMap((home) => inside(path.join(home, wanted.version ?? '')))
    .flatMap((entry) => (/^[\da-f]{30,}$/.test(path.basename(entry)) ? inside(entry) : [entry]))
    .filter((file) => file.endsWith(extension) && !/-(sources|javadoc)\.jar$/.test(file));
}

export function isOnDisk(project: Project, wanted: Artifact): boolean {
  return ['.pom', '.jar', '.module'].some((extension) => filesOnDisk(project, wanted, extension).length > 0);
}

export function versionsOnDisk(project: Project, wanted: Artifact): string[] {
  const versions = new Set(homesOf(project, wanted).flatMap((home) => project.list(home)));
  return [...versions].filter((version) => isOnDisk(project, { ...wanted, version }));
}
