import path from 'node:path';
import type { DeepSource } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import type { Problem } from '../../../deps/reference';
import { byFolder, findingAt, type NameError } from '../../../deps/tools/errors';
import { runTool } from '../../../deps/tools/run';
import { useOwnFolders } from '../replay/caches';
import { homeOf } from '../replay/commands';
import { compileErrorsIn, missingName, type JavacError } from '../replay/diagnostics';
import { nameOf } from './artifact';
import { artifactsOver } from './declared';

/** Plugins that may stop Maven before it compiles. */
const SKIPPED = ['enforcer', 'checkstyle', 'spotless.check', 'spring-javaformat', 'rat', 'maven.gitcommitid'];

/** The build tool knows the class path, the release, the generated sources and the annotation processors. */
function commandFor(project: Project, sources: DeepSource[]): string[] {
  const homes = sources.flatMap(({ file }) => homeOf(project.root, file) ?? []);
  const { program = '', isMaven } = homes[0] ?? {};
  if (!isMaven) {
    const tasks = homes.map(({ module, sourceSet }) =>
      [
        '',
        ...module.split('/').filter(Boolean),
        sourceSet === 'main' ? 'classes' : `${sourceSet}Classes`,
      ].join(':'),
    );
    return [program, '--offline', '--no-daemon', '--quiet', '--continue', ...new Set(tasks)];
  }
  const phase = homes.every(({ sourceSet }) => sourceSet === 'main') ? 'compile' : 'test-compile';
  const modules = new Set(homes.map(({ module }) => module || '.'));
  const skips = SKIPPED.map((plugin) => `-D${plugin}.skip`);
  return [
    program,
    '--offline',
    '--batch-mode',
    '--quiet',
    '--fail-at-end',
    ...skips,
    '-pl',
    [...modules].join(),
    '-am',
    phase,
  ];
}

/** A sentence on the declared artifact whose coordinates share the most words with a class's name, if one stands out. */
function releaseOf(project: Project, file: string, className: string): string {
  const words = className.split('.').slice(1, -1);
  const [best, next] = project
    .memo(artifactsOver, folderOf(file))
    .map((one) => ({
      ...one,
      shared: words.filter((word) => nameOf(one).split(/[-.:]/).includes(word)).length,
    }))
    .sort((a, b) => b.shared - a.shared);
  const standsOut = best && best.shared > (next?.shared ?? 0) && /^\d/.test(best.version ?? '');
  return standsOut && words.includes(best.artifact.replace(/.*-/, ''))
    ? ` The project uses ${nameOf(best)} ${best.version}.`
    : '';
}

function nameErrorOf(project: Project, { file, text }: DeepSource, error: JavacError): NameError | undefined {
  const name = missingName(error);
  const { line, location = '' } = error;
  if (name?.startsWith('package ')) {
    const message = `The Java compiler says: ${error.text}.`;
    const folder = `/${name.slice('package '.length).split('.', 3).join('/')}/`;
    const isOwn = `/${file}`.includes(folder);
    return { line, message, isOwn, kind: 'missing-module', name: name.slice('package '.length) };
  }
  const owner = /([\w.$]+)(?:<.*)?$/.exec(location)?.[1];
  if (!name || !owner) return undefined;
  const full = owner.includes('.')
    ? owner
    : (new RegExp(`import ([\\w.]+\\.${owner});`).exec(text)?.[1] ?? owner);
  const outermost = /\b[A-Z][\w$]*/.exec(full)?.[0];
  // In the file's own class, the name is a local variable or follows from an import that failed.
  if (outermost === path.posix.basename(file, '.java') && !error.text.includes(': method')) return undefined;
  const own = outermost
    ? `/${full.slice(0, full.indexOf(outermost)).replaceAll('.', '/')}${outermost}.java`
    : `/${full.replaceAll('.', '/')}/`;
  const isOwn = project.files.some((other) => other.includes(own));
  const release = isOwn ? '' : releaseOf(project, file, outermost ? full : `${full}.${name}`);
  const message = `The Java compiler says: ${error.text}, in ${location.replace(/^variable .* of /, '')}.${release}`;
  // Annotation processors give the project's own classes members, and may fail under another JDK than the user's.
  return { name, line, message, isOwn, severity: isOwn ? 'warning' : undefined };
}

export async function* lookDeep(
  all: DeepSource[],
  project: Project,
  signal?: AbortSignal,
): AsyncIterable<[DeepSource, Problem]> {
  for (const [folder, sources] of byFolder(all, (file) => homeOf(project.root, file)?.top)) {
    const argv = commandFor(project, sources);
    const tool = { name: 'java', argv, folder, sources, needsCopy: true, prepare: useOwnFolders };
    const { text, sourceAt } = await runTool(project, tool, signal);
    for (const error of compileErrorsIn(text)) {
      const source = sourceAt(error.file);
      const found = source && nameErrorOf(project, source, error);
      if (found) yield* findingAt(source, found);
    }
  }
}
