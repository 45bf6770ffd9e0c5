import path from 'node:path';
import picomatch from 'picomatch';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { notAsked, untrustedRegistry } from '../../../../deps/registry/question';
import { gradleHome } from '../artifact';
import { central, mavenSettings } from '../maven/settings';
import { proxyFor, proxyOfProperties, type MavenRepository } from '../remote';
import type { Artifact } from '../../formats/pom';
import { BUILD_SCRIPTS, fillerFor, gradleScripts, propertyOf, SETTINGS_SCRIPTS } from './build';
import { literalsIn, parseScript, verbOf, walk, type GradleScript, type GradleStatement } from './script';

/** Where a repository is declared, and so what it serves. */
export type Purpose = 'dependencies' | 'buildscript' | 'pluginManagement';

/** One entry of a `repositories` block. */
export interface GradleRepository {
  file: string;
  purpose: Purpose;
  /** `maven`, `mavenCentral`, `google` and so on. */
  kind: string;
  url?: string;
  /** The name that its credentials go by among the properties. */
  name?: string;
  /** Globs of the groups that it serves, where it is limited to some. */
  groups?: string[];
  isExclusive?: boolean;
}

const GOOGLE_GROUPS = [
  'android{,x}{,.*}',
  'com.{android,google,crashlytics}{,.*}',
  'org.{chromium,jetbrains}.*',
  '*flinger',
];
/** Plugins that add repositories of their own. */
const ADDS_REPOSITORIES =
  /^(id|apply)\b.*(loom|forge|paperweight|intellij|facebook\.react|flutter|spring\.nohttp|repositor)/i;
const FLOW = /^(if|else|try|catch|for|when|all|each|remove|clear|def|val|var|print\w*|)$/;

function groupsIn(block: GradleStatement[]): string[] | undefined {
  const filters = [...walk(block)].map(([one]) => one).filter((one) => /^include/.test(verbOf(one)));
  const globs = filters.flatMap((filter) => {
    const group = literalsIn(filter)[0]?.value;
    if (!group) return ['*'];
    // Of a regular expression only the plain beginning is used.
    if (verbOf(filter).endsWith('ByRegex'))
      return [`${/^(?:[\w-]|\.(?![*+]))*/.exec(group.replaceAll('\\', ''))?.[0].replace(/\.$/, '')}*`];
    return verbOf(filter).endsWith('Subgroups') ? [group, `${group}.*`] : [group];
  });
  return globs.length > 0 ? globs : undefined;
}

function entriesOf(
  statement: GradleStatement,
  fill: (text: string) => string,
): Omit<GradleRepository, 'file' | 'purpose'>[] {
  const kind = verbOf(statement);
  const inner = (): ReturnType<typeof entriesOf> => statement.block.flatMap((one) => entriesOf(one, fill));
  if (FLOW.test(kind) || kind === 'forRepository') return inner();
  if (kind === 'filter') return [];
  const groups = groupsIn(statement.block);
  if (kind === 'exclusiveContent') return inner().map((entry) => ({ ...entry, groups, isExclusive: true }));
  const valueOf = (key: RegExp): string | undefined => {
    const literal = literalsIn(statement.block.find((one) => key.test(verbOf(one))) ?? statement)[0];
    return literal && !literal.isJoined ? fill(literal.value) : undefined;
  };
  const served = groups ?? (kind === 'google' ? GOOGLE_GROUPS : undefined);
  return [{ kind, url: valueOf(/^(url|setUrl)$/), name: valueOf(/^name$/), groups: served }];
}

export function entriesInScript(project: Project, file: string, script: GradleScript): GradleRepository[] {
  const fill = fillerFor(project, file, script);
  return [...walk(script.statements)].flatMap(([statement, around]): GradleRepository[] => {
    if (ADDS_REPOSITORIES.test(statement.text)) return [{ file, purpose: 'dependencies', kind: 'a plugin' }];
    const isCall = /^(\w+\.)*repositories\.\w+/.test(statement.text);
    if (!isCall && verbOf(statement) !== 'repositories') return [];
    if (
      [...around, statement.text].some((block) => /^(publishing|uploadArchives|nexusPublishing)/.test(block))
    )
      return [];
    const purpose = (['buildscript', 'pluginManagement'] as const).find(
      (one) => around.includes(one) || statement.text.startsWith(one),
    );
    return (isCall ? [statement] : statement.block)
      .flatMap((one) => entriesOf(one, fill))
      .map((entry) => ({ ...entry, file, purpose: purpose ?? 'dependencies' }));
  });
}

const entriesInFile = cached((project, file: string): GradleRepository[] => {
  const script = project.parsed(file, parseScript);
  return script ? entriesInScript(project, file, script) : [];
});

function initScripts(project: Project): string[] {
  const home = gradleHome(project);
  const more = project.list(path.join(home, 'init.d')).map((name) => path.join('init.d', name));
  return ['init.gradle', 'init.gradle.kts', ...more].map((name) => path.join(home, name));
}

/**
 * The repositories in force for a script: the user's, its own, and those of the scripts above it and of shared ones.
 * For a catalog, and where those declare none, all of the build's.
 */
export const entriesAround = cached((project, file: string): GradleRepository[] => {
  const [settings] = project.above(file, ...SETTINGS_SCRIPTS);
  const top = folderOf(settings ?? '');
  const all = gradleScripts(project).filter((script) => top === '' || script.startsWith(`${top}/`));
  const shared = all.filter((script) => !/(^|\/)(build|settings)\.gradle(\.kts)?$/.test(script));
  const near = [file, ...project.above(file, ...BUILD_SCRIPTS, ...SETTINGS_SCRIPTS), ...shared];
  const read = (files: string[]): GradleRepository[] =>
    [...new Set(files)].flatMap((one) => entriesInFile(project, one));
  const own = file.endsWith('.toml') ? [] : read(near);
  const declared = own.some(({ purpose }) => purpose === 'dependencies') ? own : [...own, ...read(all)];
  return [...read(initScripts(project)), ...declared];
});

function remoteOf(project: Project, { file, kind, url, name = kind }: GradleRepository): MavenRepository {
  const source = kind === 'a plugin' ? "a plugin's repository" : `${kind}()`;
  if (kind !== 'maven') return notAsked(`it may come from ${source}, which Probative doesn't ask`);
  if (!url || !/^https?:[^$]+$/.test(url))
    return notAsked(`a repository in ${path.basename(file)} has no plain HTTP address`);
  const [user, password] = ['Username', 'Password'].map((part) => propertyOf(project, file, name + part));
  return { registry: url, login: user && password ? `${user}:${password}` : undefined };
}

/** The repositories that Gradle would try for an artifact, in order. Without any, Maven Central stands in. */
export async function* repositoriesFor(
  project: Project,
  entries: GradleRepository[],
  { group }: Artifact,
): AsyncGenerator<MavenRepository, void, void> {
  const serves = (glob: string): boolean => picomatch.isMatch(group, glob || '*');
  const serving = entries.filter(
    ({ kind, groups }) => !/^(mavenLocal|flatDir)$/.test(kind) && (groups?.some(serves) ?? true),
  );
  const exclusive = serving.filter(({ isExclusive, groups }) => isExclusive && groups);
  const chosen = exclusive.length > 0 ? exclusive : serving;
  const distrusted =
    !project.trusted && chosen.find(({ kind, file }) => kind === 'maven' && !path.isAbsolute(file));
  if (distrusted) return yield untrustedRegistry(distrusted.file);
  // An absolute path leaves out the properties of the workspace.
  const from = (project.trusted && entries.at(-1)?.file) || project.absolute('_');
  const property = (name: string): string | undefined => propertyOf(project, from, `systemProp.${name}`);
  for (const entry of entries.length > 0 ? chosen : [undefined]) {
    const remote =
      entry && entry.kind !== 'mavenCentral'
        ? remoteOf(project, entry)
        : await central(mavenSettings(project, ''));
    const proxy = proxyFor(remote.registry, [proxyOfProperties(remote.registry, property)]);
    yield proxy ? { ...remote, fetchOptions: { proxy } } : remote;
  }
}
