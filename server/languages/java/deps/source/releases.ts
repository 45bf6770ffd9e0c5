import path from 'node:path';
import { cached, type Project } from '../../../../deps/project/project';

const RELEASE_FILES = [
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'gradle.properties',
  'gradle/libs.versions.toml',
  '.java-version',
  '.sdkmanrc',
  '.tool-versions',
  'mise.toml',
  '.mise.toml',
];
const RELEASE =
  /(?:<(?:[\w.]*\.)?(?:release|source|target|(?:java|jdk)[.-]?[vV]ersion)>\s*|JavaLanguageVersion\.of\(|jvmToolchain\(|VERSION_|(?:Compatibility|release|\b(?:java|jdk)(?:[._-]?[vV]ersion)?)\s*=\s*["']?|^java [a-z-]*|^(?=[\d.]+\s*$))(?:1[._])?(\d\d?)(?!\d)/gm;
/** Settings that hide a newer JDK's classes from the compiler, which `source` and `target` don't. */
const PINNED =
  /<(?:[\w.]*\.)?release>\s*\d|JavaLanguageVersion\.of\(\d|jvmToolchain\(\d|\brelease\s*(?:=|\.set\()\s*\d/;
const PIPELINE = /^\.github\/workflows\/|(^|\/)(Dockerfile[\w.-]*|\.gitlab-ci\.yml|devcontainer\.json)$/;
/** A pipeline's list of JDKs, or an image's tag. */
const PIPELINE_RELEASES = /\b(?:java|jdk)(?:[-_]version)?["']?: .*|(?:temurin|jdk|corretto)[:-]\d\d\b/gi;

function releasesIn(text: string): number[] {
  return [...text.matchAll(RELEASE)].map(([, release]) => Number(release));
}

function installedRelease(project: Project): number[] {
  const installed = project.env.JAVA_HOME && project.read(path.join(project.env.JAVA_HOME, 'release'));
  const release = /^JAVA_VERSION="(?:1\.)?(\d+)/m.exec(installed ?? '')?.[1];
  return release ? [Number(release)] : [];
}

const pipelineReleases = cached((project): number[] =>
  project.files
    .filter((file) => PIPELINE.test(file))
    .flatMap((file) => project.read(file)?.match(PIPELINE_RELEASES) ?? [])
    .flatMap((setting) => setting.match(/(?<![\d.+])\d\d(?!\d)/g) ?? [])
    .map(Number),
);

/** The Java releases that the build files around a folder name; without any, that of `JAVA_HOME`. */
export const releasesAt = cached((project, folder: string): number[] => {
  const declared = project
    .inAndAbove(folder, ...RELEASE_FILES)
    .flatMap((file) => project.parsed(file, releasesIn) ?? []);
  return declared.length > 0 ? declared : installedRelease(project);
});

/** The newest release whose classes the code in a folder may be compiled against. */
export const newestReleaseAt = cached((project, folder: string): number => {
  const isPinned = project
    .inAndAbove(folder, ...RELEASE_FILES)
    .some((file) => PINNED.test(project.read(file) ?? ''));
  const compilers = isPinned ? [] : [...installedRelease(project), ...pipelineReleases(project)];
  // A multi-release jar keeps code for a later release in a folder such as `src/main/java21`.
  const ofFolder = /(?:^|\/)(?:java-?|versions\/)(\d\d)(?:\/|$)/.exec(folder)?.[1] ?? 0;
  return Math.max(...releasesAt(project, folder), ...compilers, Number(ofFolder));
});
