import type { Project } from '../../../../deps/project/project';
import {
  beyondTable,
  lacking,
  problem,
  resolved,
  whereItIs,
  type Problem,
  type Reference,
} from '../../../../deps/reference';
import type { Range, TextRange } from '../../../../formats/positions';
import { belongsToJdk, jdkPackagesWith, jdkTable, lastReleaseOf, LATER_NAMES, membersOf } from './jdk';
import { newestReleaseAt, releasesAt } from './releases';
import { artifactsOver } from '../declared';

const KEYWORDS = /^(class|this|super|new)$/;

/** A full name, cut where the package ends. */
export interface FullName {
  packageName: string;
  /** The class and what is selected from it. Empty for a package's wildcard. */
  path: TextRange[];
  /** What a finding about the package or the class covers. */
  range: Range;
}

export interface JavaFileContext {
  project: Project;
  folder: string;
}

/** The package, class or static member that the JDK lacks. Nested classes are followed up to the first field or method. */
function missingName(full: FullName): Problem | undefined {
  const { packageName, range, path } = full;
  const [[top, ...rest], { packages }] = [path, jdkTable()];
  const classes = packages.get(packageName);
  if (!classes) {
    const typed = { start: range.start, end: range.start + packageName.length, text: packageName };
    const message = `The JDK has no package ${packageName}.${top ? whereItIs(top.text, jdkPackagesWith(top.text)) : ''}`;
    return lacking('missing-module', typed, message, packages.keys(), { name: spelled(full) });
  }
  if (!top) return undefined;
  if (!classes.has(top.text)) {
    const known = [...classes.keys()].filter((one) => !one.includes('$'));
    const advice = { name: `${packageName}.${top.text}`, homes: jdkPackagesWith(top.text) };
    return lacking('missing-symbol', top, `The JDK has no class ${advice.name}.`, known, advice);
  }
  let className = top.text;
  for (const part of rest) {
    if (!classes.has(`${className}$${part.text}`)) {
      const known = membersOf(`${packageName}.${className}`);
      if (KEYWORDS.test(part.text) || known.includes(part.text)) return undefined;
      const type = `${packageName}.${className.replaceAll('$', '.')}`;
      const message = `In the JDK, ${type} has no static member or nested class "${part.text}".`;
      return lacking('missing-symbol', part, message, known, { name: `${type}.${part.text}` });
    }
    className += `$${part.text}`;
  }
  return undefined;
}

const spelled = ({ packageName, path }: FullName): string =>
  [packageName, ...path.map(({ text }) => text)].join('.');

function removal({ project, folder }: JavaFileContext, full: FullName): Problem | undefined {
  const last = lastReleaseOf(`${full.packageName}.${full.path[0]?.text}`);
  if (last === undefined || releasesAt(project, folder).some((release) => release <= last)) return undefined;
  const message = `${spelled(full)} is gone from the JDK; Java ${last} was the last to have it.`;
  return problem(full.range, 'removed', spelled(full), message);
}

function inJdk(site: JavaFileContext, full: FullName): Reference {
  const found = missingName(full);
  if (!found || LATER_NAMES.has(found.name))
    return removal(site, full) ?? resolved(full.range, spelled(full), 'Part of the JDK.');
  const [used, { newest }] = [newestReleaseAt(site.project, site.folder), jdkTable()];
  return used > newest ? beyondTable(found, `Java ${newest}`, `Java ${used}`) : found;
}

/** Only the compiler judges the classes of libraries. One of them may supply a package that has left the JDK. */
export function resolveName(site: JavaFileContext, full: FullName): Reference | undefined {
  if (belongsToJdk(full.packageName)) return inJdk(site, full);
  const gone = removal(site, full);
  return gone && artifactsOver(site.project, site.folder).length === 0 ? gone : undefined;
}
