import { blank } from '../../../../formats/mask';
import type { DeclaredArtifact } from '../artifact';
import type { Range } from '../../../../formats/positions';
import type { Artifact } from '../../formats/pom';

const STRING = String.raw`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\$\{[^{}\n]*\}|[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const COMMENT_OR_STRING = new RegExp(String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)|${STRING}`, 'g');
/** A line end after a comma or an opening bracket continues the statement. */
const PIECE = new RegExp(String.raw`${STRING}|[,(]\s*|[{};\n]`, 'g');

/** A statement of a Groovy or Kotlin script, with the block that follows it. Comments are blanked. */
export interface GradleStatement {
  text: string;
  start: number;
  block: GradleStatement[];
}

export interface GradleScript {
  statements: GradleStatement[];
  /** Variables that are set to a plain string. One that is set in two ways has an empty value. */
  variables: Map<string, string>;
}

const MAX_DEPTH = 64;

export function parseScript(text: string): GradleScript {
  const code = text.replace(COMMENT_OR_STRING, (token) => (token.startsWith('/') ? blank(token) : token));
  const statements: GradleStatement[] = [];
  const open: GradleStatement[][] = [];
  let from = 0;
  for (const { 0: piece, index } of `${code}\n;`.matchAll(PIECE)) {
    if (!/^[{};\n]$/.test(piece)) continue;
    const siblings = open.at(-1) ?? statements;
    const typed = code.slice(from, index);
    if (typed.trim()) siblings.push({ text: typed.trim(), start: from + typed.search(/\S/), block: [] });
    if (piece === '{') open.push((open.length < MAX_DEPTH && siblings.at(-1)?.block) || siblings);
    else if (piece === '}') open.pop();
    from = index + 1;
  }
  const variables = new Map<string, string>();
  const assignments =
    /\b(\w+)(?:["']\])?\s*(?:=|:(?=\s*["'])|:\s*String\s*=|by extra\()\s*(?:(["'])([^"'\n$]*)\2(?!\s*[.+]))?/g;
  for (const [, name = '', , value = ''] of code.matchAll(assignments))
    variables.set(name, (variables.get(name) ?? value) === value ? value : '');
  return { statements, variables };
}

/** The last name before any arguments: `repositories` for `project.repositories`. */
export function verbOf({ text }: GradleStatement): string {
  return /^[\w.]*/.exec(text)?.[0].split('.').at(-1) ?? '';
}

/** Every statement, with the verbs of the blocks around it. */
export function* walk(
  statements: GradleStatement[],
  around: string[] = [],
): Generator<[GradleStatement, string[]]> {
  for (const statement of statements) {
    yield [statement, around];
    if (statement.block.length > 0) yield* walk(statement.block, [...around, verbOf(statement)]);
  }
}

interface GradleString extends Range {
  value: string;
  /** The code before it in its statement. */
  before: string;
  /** Whether it is only a part of a longer string. */
  isJoined: boolean;
}

export function literalsIn({ text, start }: GradleStatement): GradleString[] {
  return [...text.matchAll(new RegExp(STRING, 'g'))].map(({ 0: typed, index }) => {
    const [before, end] = [text.slice(Math.max(0, index - 80), index), index + typed.length];
    const isJoined = /\+\s*$/.test(before) || /^\s*[+.]/.test(text.slice(end, end + 20));
    return { value: typed.slice(1, -1), start: start + index + 1, end: start + end - 1, before, isJoined };
  });
}

export interface GradleDependency extends DeclaredArtifact {
  /** It is on the build's own class path, and not the project's. */
  isForBuild: boolean;
}

const CONFIGURATION = /^(\w*([iI]mplementation|[aA]pi|Only|Processor)|classpath)$/;
/** These name an artifact without asking for it, or hold free text. */
const NOT_A_REQUEST =
  /^(exclude|include|because|print|log|info|warn|throw|require|capabilit|substitute|with|module$|if$|when$|case$)/;
const RULE_BLOCK = /^(components|modules|capabilities|shadowJar|minimize|dependencySubstitution|exclude)/;

function requestedBy(statement: GradleStatement, fill: (text: string) => string): DeclaredArtifact[] {
  const literals = literalsIn(statement);
  const argument = (name: string): GradleString | undefined =>
    literals.find(({ before, isJoined }) => !isJoined && new RegExp(`\\b${name}\\s*[:=]\\s*$`).test(before));
  const isPositional = literals.length === 3 && /^\w+\(("[^":]+",\s*){2}"[^":]+"\)$/.test(statement.text);
  const isCatalogEntry = literals.length > 2 && /^library\((\s*["'][^"':]+["'],){2}/.test(statement.text);
  const positional = isCatalogEntry ? literals.slice(1, 3) : isPositional ? literals : undefined;
  const [group, name, version] = positional ?? ['group', 'name', 'version'].map(argument);
  if (group && name) {
    const parts = { group: fill(group.value), artifact: fill(name.value) };
    return [{ ...name, ...parts, version: version && fill(version.value), versionRange: version }];
  }
  return literals.flatMap(({ value, start, before, isJoined }) => {
    const [, group, artifact, version] =
      /^([^:\s]+):([^:\s@]+)(?::([^:@]*))?(?::[\w${}.-]*)?(?:@\w+)?$/.exec(value) ?? [];
    if (!group || !artifact || /\b(project|files?|fileTree|npm|because|exclude|path)\b[\s(:=]*$/.test(before))
      return [];
    if (isJoined && version === undefined) return [];
    const end = start + group.length + 1 + artifact.length;
    const versionRange = { start: end + 1, end: end + 1 + (version?.length ?? 0) };
    const exact = version && !isJoined ? fill(version) : undefined;
    return [{ group: fill(group), artifact: fill(artifact), version: exact, start, end, versionRange }];
  });
}

/** The external dependencies that a script spells out. `fill` puts in the variables. */
export function dependenciesIn(
  { statements }: GradleScript,
  fill: (text: string) => string,
): GradleDependency[] {
  return [...walk(statements)].flatMap(([statement, around]) => {
    const verb = verbOf(statement);
    const isListed = around.some((block) =>
      /^(dependencies|dependencyManagement|versionCatalogs)$/.test(block),
    );
    if (!(isListed || (around.length === 0 && CONFIGURATION.test(verb)))) return [];
    if (NOT_A_REQUEST.test(verb) || around.some((block) => RULE_BLOCK.test(block))) return [];
    const isForBuild = verb === 'classpath' || around.includes('buildscript');
    return requestedBy(statement, fill).map((one) => ({ ...one, isForBuild }));
  });
}

/** The plugins that a script gives a version, named as the artifacts that mark them in a repository. */
export function pluginsIn({ statements }: GradleScript, fill: (text: string) => string): DeclaredArtifact[] {
  return [...walk(statements)].flatMap(([statement, around]) => {
    if (around.at(-1) !== 'plugins' || verbOf(statement) !== 'id') return [];
    const [id, version] = literalsIn(statement);
    if (!id || !version) return [];
    return [{ ...id, ...pluginMarker(id.value), version: fill(version.value), versionRange: version }];
  });
}

export const pluginMarker = (id: string): Artifact => ({ group: id, artifact: `${id}.gradle.plugin` });
