import type { Project } from '../../../../deps/project/project';
import { problem, resolved, type Problem, type Reference } from '../../../../deps/reference';
import { beyondTable, doubted, lacking } from '../../../../deps/lacking';
import { classpathOf } from '../classpath/classpath';
import type { Range } from '../../../../formats/positions';
import {
  belongsToJdk,
  isInLaterRelease,
  JDK,
  jdkPackage,
  jdkPackages,
  lastReleaseOf,
  newestRelease,
} from './jdk';
import { membersOf, type ClassSource } from './members';
import { newestReleaseAt, releasesAt } from './releases';
import type { NamePart } from './scan';

const KEYWORDS = /^(class|this|super|new)$/;

/** A full name, cut where the package ends. */
export interface FullName {
  packageName: string;
  /** The class and what is selected from it. Empty for a package's wildcard. */
  path: NamePart[];
  /** What a finding about the package or the class covers. */
  range: Range;
}

export interface JavaFileContext {
  project: Project;
  folder: string;
}

function missingClass(
  { packageName, path: [top] }: FullName,
  source: ClassSource,
  owner: string,
): Problem | undefined {
  const classes = source.classesIn(packageName);
  if (!top || classes.has(top.text)) return undefined;
  const name = `${packageName}.${top.text}`;
  const known = [...classes].filter((one) => !one.includes('$'));
  return lacking({
    start: top.start,
    end: top.end,
    kind: 'missing-symbol',
    name,
    message: `${owner} has no class ${name}.`,
    typed: top.text,
    known,
  });
}

/** Follows nested classes up to the first field or method, whose type is not known. */
function missingMember(
  { packageName, path: [top, ...rest] }: FullName,
  source: ClassSource,
  owner: string,
): Problem | undefined {
  let className = top?.text ?? '';
  for (const { text, start, end } of rest) {
    if (source.classesIn(packageName).has(`${className}$${text}`)) {
      className += `$${text}`;
      continue;
    }
    const known = KEYWORDS.test(text) ? undefined : membersOf(source, `${packageName}.${className}`);
    if (!known || known.has(text)) return undefined;
    const type = `${packageName}.${className.replaceAll('$', '.')}`;
    const message = `In ${owner}, ${type} has no static member or nested class "${text}".`;
    return lacking({
      start,
      end,
      kind: 'missing-symbol',
      name: `${type}.${text}`,
      message,
      typed: text,
      known,
    });
  }
  return undefined;
}

const spelled = ({ packageName, path }: FullName): string =>
  [packageName, ...path.map(({ text }) => text)].join('.');

function removal({ project, folder }: JavaFileContext, full: FullName): Problem | undefined {
  const last = lastReleaseOf(`${full.packageName}.${full.path[0]?.text}`);
  if (last === undefined || project.memo(releasesAt, folder).some((release) => release <= last))
    return undefined;
  return problem(
    full.range,
    'removed',
    spelled(full),
    `${spelled(full)} is gone from the JDK; Java ${last} was the last to have it.`,
  );
}

function inJdk(site: JavaFileContext, full: FullName): Reference {
  const { packageName, range } = full;
  const name = spelled(full);
  const found = jdkPackage(packageName)
    ? (missingClass(full, JDK, 'The JDK') ?? missingMember(full, JDK, 'the JDK'))
    : lacking({
        ...range,
        end: range.start + packageName.length,
        kind: 'missing-module',
        name,
        message: `The JDK has no package ${packageName}.`,
        typed: packageName,
        known: jdkPackages(),
      });
  if (!found || isInLaterRelease(found.name))
    return removal(site, full) ?? resolved(range, name, 'Part of the JDK.');
  const used = site.project.memo(newestReleaseAt, site.folder);
  return used > newestRelease() ? beyondTable(found, `Java ${newestRelease()}`, `Java ${used}`) : found;
}

function inLibraries(site: JavaFileContext, full: FullName): Reference | undefined {
  const { packageName, range } = full;
  const classpath = site.project.memo(classpathOf);
  const providers = classpath.providers(packageName);
  const library = providers.find(({ state }) => state === 'exact') ?? providers[0];
  if (!library) {
    if (!classpath.isComplete) return undefined;
    if (jdkPackage(packageName)) return removal(site, full);
    const parent = packageName.replace(/\.[^.]*$/, '');
    const [neighbour] = parent.split('.').length > 2 ? classpath.providers(parent) : [];
    const message = `No dependency has the package ${packageName}, though ${neighbour?.title} has ${parent}.`;
    return (
      neighbour &&
      doubted(problem(range, 'missing-module', spelled(full), message), 'It may need another artifact.')
    );
  }
  if (JDK.classesIn(packageName).has(full.path[0]?.text ?? '')) return undefined;
  const noClass = missingClass(full, classpath, library.title);
  const found = noClass ?? missingMember(full, classpath, library.title);
  if (!found) return resolved(range, spelled(full), `Its package is in ${library.title}.`);
  // The version that the build asks for is not the one on disk.
  if (providers.some(({ state }) => state === 'absent')) return undefined;
  if (library.state === 'unsure')
    return doubted(found, 'The build may choose a version that is not on disk.');
  const gap = noClass && classpath.gapNear(packageName);
  return gap ? doubted(found, `It may be in ${gap.title}, which is not on disk.`) : found;
}

export function resolveName(site: JavaFileContext, full: FullName): Reference | undefined {
  return belongsToJdk(full.packageName) ? inJdk(site, full) : inLibraries(site, full);
}
