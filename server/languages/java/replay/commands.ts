import { existsSync } from 'node:fs';
import path from 'node:path';
import type { TestDefinition } from '../../../change/language';
import { readText } from '../../../platform/files';
import { foldersAbove } from '../../../platform/paths';
import { quote } from '../../../shell/words';
import { TEST_ANNOTATION } from './definitions';

export const GRADLE_SETTINGS = ['settings.gradle', 'settings.gradle.kts'];
const GRADLE_FILES = [...GRADLE_SETTINGS, 'build.gradle', 'build.gradle.kts'];

interface BuildTool {
  isMaven: boolean;
  program: string;
}

/** Where a test file is built from. Folders start at the project's root. */
interface Home extends BuildTool {
  top: string;
  /** From `top`. */
  module: string;
  sourceSet: string;
}

const holds = (folder: string, names: string[]): boolean =>
  names.some((name) => existsSync(path.join(folder, name)));

export const usesGradle = (folder: string): boolean => holds(folder, GRADLE_FILES);

export function buildToolIn(folder: string): BuildTool | undefined {
  if (holds(folder, ['pom.xml']))
    return { isMaven: true, program: holds(folder, ['mvnw']) ? './mvnw' : 'mvn' };
  if (!usesGradle(folder)) return undefined;
  return { isMaven: false, program: holds(folder, ['gradlew']) ? './gradlew' : 'gradle' };
}

export function projectCommand(folder: string): string | undefined {
  const tool = buildToolIn(folder);
  return tool && `${tool.program} test`;
}

export function homeOf(root: string, file: string): Home | undefined {
  const folders = foldersAbove(file).filter((folder) => buildToolIn(path.join(root, folder)));
  const [nearest] = folders;
  if (nearest === undefined) return undefined;
  const isAggregator = (folder: string): boolean =>
    /<module>/.test(readText(path.join(root, folder, 'pom.xml')) ?? '');
  const top =
    folders.findLast(isAggregator) ??
    folders.find((folder) => holds(path.join(root, folder), GRADLE_SETTINGS)) ??
    nearest;
  const [, module = nearest, sourceSet = 'test'] = /^(|.*?\/)src\/(\w+)\//.exec(file) ?? [];
  const tool = buildToolIn(path.join(root, top));
  return tool && { ...tool, top, module: path.posix.relative(top, module), sourceSet };
}

function classOf(root: string, file: string, test?: TestDefinition): string {
  const packageName = /^\s*package\s+([\w.]+)/m.exec(readText(path.join(root, file)) ?? '')?.[1];
  const name = test ? test.titles.slice(0, -1).join('$') : path.posix.parse(file).name;
  return packageName ? `${packageName}.${name}` : name;
}

function mavenArguments({ module }: Home, classes: string[], method?: string): string[] {
  const projects = module
    ? ['-pl', module, '-am', '-Dsurefire.failIfNoSpecifiedTests=false', '-DfailIfNoTests=false']
    : [];
  return ['test', ...projects, `-Dtest=${classes.join(',')}${method ? `#${method}` : ''}`];
}

function gradleArguments({ module, sourceSet }: Home, classes: string[], method?: string): string[] {
  const task = ['', ...module.split('/').filter(Boolean), sourceSet].join(':');
  return [task, ...classes.flatMap((name) => ['--tests', method ? `${name}.${method}` : name])];
}

export function commandFor(root: string, files: string[], test?: TestDefinition): string | undefined {
  const groups = new Map<string, { home: Home; classes: string[] }>();
  const holdsTests = (file: string): boolean =>
    /\.(java|kt)$/.test(file) &&
    (test !== undefined || TEST_ANNOTATION.test(readText(path.join(root, file)) ?? ''));
  for (const file of files.filter(holdsTests)) {
    const home = homeOf(root, file);
    const key = JSON.stringify(home);
    if (home)
      groups.set(key, { home, classes: [...(groups.get(key)?.classes ?? []), classOf(root, file, test)] });
  }
  const lines = [...groups.values()].map(({ home, classes }) => {
    const args = (home.isMaven ? mavenArguments : gradleArguments)(home, classes, test?.titles.at(-1));
    const line = [home.program, ...args.map(quote)].join(' ');
    return home.top ? `(cd ${quote(home.top)} && ${line})` : line;
  });
  return lines.join(' && ') || undefined;
}
