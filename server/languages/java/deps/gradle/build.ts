import path from 'node:path';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { readProperties } from '../../../../formats/ini';
import { gradleHome, nameOf } from '../artifact';
import type { Artifact } from '../../formats/pom';
import { literalsIn, parseScript, verbOf, walk, type GradleScript } from './script';

export const BUILD_SCRIPTS = ['build.gradle', 'build.gradle.kts'];
export const SETTINGS_SCRIPTS = ['settings.gradle', 'settings.gradle.kts'];

export const gradleScripts = cached((project): string[] =>
  project.files.filter((file) => /\.gradle(\.kts)?$/.test(file) && !project.folders.isPassedOver(file)),
);

/** A property of gradle.properties. The user's own prevails, as in Gradle. */
export function propertyOf(project: Project, file: string, name: string): string | undefined {
  const files = [
    path.join(gradleHome(project), 'gradle.properties'),
    ...(path.isAbsolute(file) ? [] : project.above(file, 'gradle.properties')),
  ];
  const values = files.map((one) => project.parsed(one, readProperties)?.get(name));
  return values.find((value) => value !== undefined) ?? project.env[`ORG_GRADLE_PROJECT_${name}`];
}

/** Puts in the variables that have one plain value in the script, in those above it or among the properties. */
export function fillerFor(project: Project, file: string, script: GradleScript): (text: string) => string {
  const outer = path.isAbsolute(file)
    ? []
    : project.above(file, ...BUILD_SCRIPTS).filter((other) => other !== file);
  const scripts = [script, ...outer.map((other) => project.parsed(other, parseScript))];
  const valueOf = (name: string): string | undefined =>
    scripts.map((one) => one?.variables.get(name)).find((value) => value !== undefined) ??
    propertyOf(project, file, name);
  return (text) =>
    text.replace(
      /\$\{(?:(?:project|rootProject|ext)\.)*(\w+)\}|\$(\w+)(?![\w.])/g,
      (hole, braced?: string, bare?: string) => {
        const name = braced ?? bare ?? '';
        // These belong to the project, and also label the arguments of every dependency.
        return (!/^(version|name|group)$/.test(name) && valueOf(name)) || hole;
      },
    );
}

interface Own {
  groups: Set<string>;
  names: Set<string>;
  /** Artifacts that a rule replaces, as `group:artifact`. */
  substituted: Set<string>;
  /** Whether a build outside the repository is included, which may supply any artifact. */
  includesOutside: boolean;
}

export const ownBuilds = cached((project): Own => {
  const own: Own = { groups: new Set(), names: new Set(), substituted: new Set(), includesOutside: false };
  for (const file of gradleScripts(project)) {
    own.names.add(path.basename(project.absolute(folderOf(file))));
    for (const name of ['group', 'GROUP']) own.groups.add(propertyOf(project, file, name) ?? '');
    own.names.add(propertyOf(project, file, 'POM_ARTIFACT_ID') ?? '');
    for (const [statement, around] of walk(project.parsed(file, parseScript)?.statements ?? [])) {
      const verb = around.includes('dependencies') ? '' : verbOf(statement);
      if (!/^(group|groupId|name|artifactId|include|substitute|includeBuild)$/.test(verb)) continue;
      for (const { value } of literalsIn(statement)) {
        if (verb.startsWith('group')) own.groups.add(value);
        else if (verb === 'substitute') own.substituted.add(value.split(':', 2).join(':'));
        else if (verb === 'includeBuild')
          own.includesOutside ||= /^(\.\.|\/)/.test(path.posix.join(folderOf(file), value));
        else own.names.add(value.replace(/.*:/, ''));
      }
    }
  }
  return own;
});

export function isOwnGradleArtifact(project: Project, wanted: Artifact): boolean {
  const { groups, names, substituted } = ownBuilds(project);
  return substituted.has(nameOf(wanted)) || (groups.has(wanted.group) && names.has(wanted.artifact));
}
