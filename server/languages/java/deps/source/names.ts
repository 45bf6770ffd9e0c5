import type { Project } from '../../../../deps/project/project';
import { problem, resolved, type Problem, type Reference } from '../../../../deps/reference';
import { beyondTable, lacking } from '../../../../deps/lacking';
import type { Range } from '../../../../formats/positions';
import {
  belongsToJdk,
  isInLaterRelease,
  membersOf,
  jdkPackage,
  jdkPackages,
  lastReleaseOf,
  newestRelease,
} from './jdk';
import { newestReleaseAt, releasesAt } from './releases';
import type { NamePart } from './scan';
import { artifactsOver } from '../declared';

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

/** The class or static member that the JDK lacks. Nested classes are followed up to the first field or method. */
function missingName(
  { packageName, path: [top, ...rest] }: FullName,
  classes: ReadonlySet<string>,
): Problem | undefined {
  const missing = (
    { text: typed, start, end }: NamePart,
    owner: string,
    message: string,
    known: string[],
  ): Problem =>
    lacking({ start, end, kind: 'missing-symbol', name: `${owner}.${typed}`, message, typed, known });
  if (!top) return undefined;
  if (!classes.has(top.text)) {
    const known = [...classes].filter((one) => !one.includes('$'));
    return missing(top, packageName, `The JDK has no class ${packageName}.${top.text}.`, known);
  }
  let className = top.text;
  for (const part of rest) {
    if (!classes.has(`${className}$${part.text}`)) {
      const known = membersOf(`${packageName}.${className}`);
      if (KEYWORDS.test(part.text) || known.includes(part.text)) return undefined;
      const type = `${packageName}.${className.replaceAll('$', '.')}`;
      return missing(
        part,
        type,
        `In the JDK, ${type} has no static member or nested class "${part.text}".`,
        known,
      );
    }
    className += `$${part.text}`;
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
  const classes = jdkPackage(packageName);
  const found = classes
    ? missingName(full, classes)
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

/** Only the compiler judges the classes of libraries. One of them may supply a package that has left the JDK. */
export function resolveName(site: JavaFileContext, full: FullName): Reference | undefined {
  if (belongsToJdk(full.packageName)) return inJdk(site, full);
  const gone = removal(site, full);
  return gone && site.project.memo(artifactsOver, site.folder).length === 0 ? gone : undefined;
}
