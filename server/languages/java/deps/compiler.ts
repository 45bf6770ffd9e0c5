import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { DeepSource } from '../../../deps/ecosystem';
import { cached, folderOf, type Project } from '../../../deps/project/project';
import { whereItIs } from '../../../deps/reference';
import { escapeRegExp } from '../../../platform/text';
import { askChecker, type NameError } from '../../../deps/tools/checker';
import { useOwnFolders } from '../replay/caches';
import { homeOf } from '../replay/commands';
import { compileErrorsIn, missingName, type JavacError } from '../replay/diagnostics';
import { filesOnDisk, nameOf } from './artifact';
import { artifactsOver } from './declared';
import { jdkPackagesWith } from './source/jdk';

/** Plugins that may stop Maven before it compiles. */
const SKIPPED = ['enforcer', 'checkstyle', 'spotless.check', 'spring-javaformat', 'rat', 'maven.gitcommitid'];
const LISTING_START = 'PK\x01\x02';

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

/** The downloaded jars that the build files over a folder declare. A jar ends with an uncompressed list of its files. */
const jarsOver = cached((project, folder: string) =>
  artifactsOver(project, folder).flatMap((artifact) =>
    filesOnDisk(project, artifact, '.jar').map((jar) => {
      const bytes = readFileSync(jar);
      return { artifact, listing: bytes.toString('latin1', Math.max(0, bytes.indexOf(LISTING_START))) };
    }),
  ),
);

/** A sentence on the declared artifact that has this class or package. */
function releaseOf(project: Project, file: string, entry: string): string {
  const { artifact } = jarsOver(project, folderOf(file)).find(({ listing }) => listing.includes(entry)) ?? {};
  return artifact ? ` The project uses ${nameOf(artifact)} ${artifact.version}.` : '';
}

/** A sentence on the packages that do have a class, in the JDK or in the declared jars. */
function whereClassIs(project: Project, file: string, name: string): string {
  const entry = new RegExp(`(?<=\\0)[a-z][\\w/]*(?=/${escapeRegExp(name)}\\.class)`, 'g');
  const inJars = jarsOver(project, folderOf(file)).flatMap(({ listing }) => listing.match(entry) ?? []);
  return whereItIs(name, [
    ...new Set([...jdkPackagesWith(name), ...inJars.map((one) => one.replaceAll('/', '.'))]),
  ]);
}

function missingNames(project: Project, { file, text }: DeepSource, error: JavacError): NameError[] {
  const name = missingName(error);
  const { line, location = '' } = error;
  if (name?.startsWith('package ')) {
    const absent = name.slice('package '.length);
    const wanted = /^\w+/.exec(text.split('\n')[line - 1]?.split(`${absent}.`)[1] ?? '')?.[0];
    const message = `The Java compiler says: ${error.text}.${wanted ? whereClassIs(project, file, wanted) : ''}`;
    const isOwn = `/${file}`.includes(`/${absent.split('.', 3).join('/')}/`);
    return [{ line, message, isOwn, kind: 'missing-module', name: absent }];
  }
  const owner = /([\w.$]+)(?:<.*)?$/.exec(location)?.[1];
  if (!name || !owner) return [];
  const full = owner.includes('.')
    ? owner
    : (new RegExp(`import ([\\w.]+\\.${owner});`).exec(text)?.[1] ?? owner);
  const outermost = /\b[A-Z][\w$]*/.exec(full)?.[0];
  // In the file's own class, the name is a local variable or follows from an import that failed.
  if (outermost === path.posix.basename(file, '.java') && !error.text.includes(': method')) return [];
  const own = outermost
    ? `/${full.slice(0, full.indexOf(outermost)).replaceAll('.', '/')}${outermost}.java`
    : `/${full.replaceAll('.', '/')}/`;
  const isOwn = project.files.some((other) => other.includes(own));
  const home = outermost ? '' : whereClassIs(project, file, name);
  const release = isOwn ? '' : releaseOf(project, file, `\0${own.slice(1).replace(/\.java$/, '.class')}`);
  const message = `The Java compiler says: ${error.text}, in ${location.replace(/^variable .* of /, '')}.${home}${release}`;
  // Annotation processors give the project's own classes members, and may fail under another JDK than the user's.
  return [{ name, line, message, isOwn, severity: isOwn ? 'warning' : undefined }];
}

export const lookDeep = askChecker({
  homeOf: (project, file) => homeOf(project.root, file)?.top,
  runFor(project, sources, folder) {
    return {
      name: 'java',
      argv: commandFor(project, sources),
      folder,
      needsCopy: true,
      prepare: useOwnFolders,
    };
  },
  errorsIn: compileErrorsIn,
  namesIn: missingNames,
});
