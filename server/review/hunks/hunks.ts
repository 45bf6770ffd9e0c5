import path from 'node:path';
import { globMatcher, type Config } from '../../project/config';
import type { ExaminedHunk } from '../../protocol/review';
import type { Change } from '../../replay/languages/language';
import { isProse } from '../../replay/sides';
import { isHandWritten } from '../files';
import {
  CLASS,
  functionAround,
  functionsLackingIn,
  inlineTestsIn,
  isFunction,
  shownName,
  type NamedFunction,
} from '../source/functions';
import { IMPORT, isDeclaration, namesOf } from '../source/names';
import { statementOf } from '../source/statements';
import { parseSource, type Node, type Source } from '../source/tree';
import { anchorOf, TYPE_DECLARATION, type Anchor } from './anchors';
import { emptyingOf, type TextEdit } from './empty-body';
import { changesBetween, rowsLackingIn, rowsOf, tokensOf, type Row, type RowChange } from './rows';

const MANIFEST =
  /(^|\/)(package(-lock)?\.json|[\w-]*\.lock|pnpm-[\w-]+\.yaml|go\.(mod|sum)|Cargo\.toml|pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|pom\.xml|[\w.]*\.gradle(\.kts)?|CMakeLists\.txt|Makefile)$/;
const EXPORT_LIST =
  /^(export (type )?[{*]|(module\.)?exports(\.\w+)? = ([a-zA-Z_]\w*|\{[\w\s,:]*\});?$|__all__\b|(pub(\(\w+\))? )?mod \w+;|#\[derive|(const|let|var) [^=]+= require\()/;

/** The names on one side of a hunk. */
export interface Names {
  mentioned: Set<string>;
  /** Declared here, and unknown on the other side. One that is local to a function starts with that function's key. */
  introduced: Set<string>;
}

/** A part of the production change that can be taken back on its own. */
export interface Hunk extends Pick<ExaminedHunk, 'file' | 'kind' | 'name' | 'line' | 'endLine'> {
  /** Takes it back in the candidate's text. Without any, the whole file goes back. */
  edits?: TextEdit[];
  /** Imports, types and the like, which do nothing themselves and only go along with other hunks. */
  isWiring: boolean;
  anchors: Anchor[];
  added: Names;
  removed: Names;
}

const noNames = (): Names => ({ mentioned: new Set(), introduced: new Set() });

function scopedNames(token: Node): string[] {
  const holder = functionAround(token);
  const scope = holder && holder.nameNode !== token && !holder.nameNode.holds(token) ? holder.key : undefined;
  return namesOf(token).flatMap((name) => (scope === undefined ? name : [`${scope} ${name}`, name]));
}

const declarations = new WeakMap<Source, Set<string>>();

/** Members belong to the whole file, wherever they are first assigned. */
const declaredBy = (token: Node): string[] =>
  isDeclaration(token)
    ? scopedNames(token)
        .slice(token.previous?.type === '.' ? -1 : 0)
        .slice(0, 1)
    : [];

function namesIn(tokens: Node[], other: Source | undefined): Names {
  const known = (other && declarations.get(other)) ?? new Set(other?.root.tokens.flatMap(declaredBy));
  if (other) declarations.set(other, known);
  return {
    mentioned: new Set(tokens.flatMap(scopedNames)),
    introduced: new Set(tokens.flatMap(declaredBy).filter((name) => !known.has(name))),
  };
}

function isInert(token: Node): boolean {
  if (!/\w/.test(token.text) || token.above(IMPORT)) return true;
  if (token.above(isFunction)) return false;
  const statement = statementOf(token);
  const isPrototype = statement?.type === 'declaration' && statement.all(/^function_declarator$/).length > 0;
  const isType =
    token.above(TYPE_DECLARATION) !== undefined ||
    TYPE_DECLARATION.test(statement?.child('declaration')?.type ?? '');
  return isPrototype || isType || EXPORT_LIST.test(statement?.text ?? '');
}

function undoing({ removed, added, before }: RowChange, source: Source): TextEdit[] {
  const extentOf = (row: Row, of: Source): [number, number] => [
    of.startOfLine(row.line),
    of.startOfLine(row.endLine + 1),
  ];
  const lines = removed.flatMap((row) =>
    row.tokens.slice(0, 1).map((token) => token.source.text.slice(...extentOf(row, token.source))),
  );
  const at = source.startOfLine(added[0]?.line ?? (before?.endLine ?? 0) + 1);
  const text = lines.map((line) => line.replace(/\n?$/, '\n')).join('');
  return [
    { start: at, end: at, text: at > 0 && source.text[at - 1] !== '\n' ? `\n${text}` : text },
    ...added.map((row) => extentOf(row, source)).map(([start, end]) => ({ start, end, text: '' })),
  ];
}

/** The tokens of a row between what it shares, at its start and at its end, with the row that it replaced. */
function changedTokens(row: Row, old: Row | undefined): Node[] {
  const sharedOf = (these: Node[], those: Node[]): number =>
    Math.max(
      0,
      these.findIndex(({ text }, at) => text !== those[at]?.text),
    );
  const [head, tail] = [
    sharedOf(row.tokens, old?.tokens ?? []),
    sharedOf(row.tokens.toReversed(), old?.tokens.toReversed() ?? []),
  ];
  const changed = row.tokens.slice(head, row.tokens.length - tail);
  return changed.some(({ text }) => /\w/.test(text)) ? changed : row.tokens;
}

function anchorsOf({ removed, added, before, after }: RowChange): Anchor[] {
  const own = rowsLackingIn(removed, added);
  const anchors = (own.length > 0 ? own : added).flatMap((row) =>
    anchorOf(
      row,
      changedTokens(row, removed.length === added.length ? removed[added.indexOf(row)] : undefined),
    ),
  );
  if (added.length > 0) return anchors;
  // What was removed would have run if the code on either side of it does.
  const around = [before, after].flatMap((row) => (row ? anchorOf(row) : []));
  const line = after?.line ?? before?.endLine ?? 1;
  const evidence = around.flatMap((anchor) => anchor.evidence);
  return around.length > 0
    ? [{ line, endLine: line, evidence, isTopLevel: around.some((each) => each.isTopLevel) }]
    : [];
}

function functionHunk(added: NamedFunction, base: Source | undefined): Hunk {
  const { source } = added.node;
  const edit = emptyingOf(added);
  const { line, endLine } = added.node.span;
  const rows = rowsOf(source, [
    { start: 0, end: added.node.start },
    { start: added.end, end: Infinity },
  ]);
  return {
    file: source.file,
    kind: 'new-function',
    name: shownName(added),
    line,
    endLine,
    edits: edit ? [edit] : [],
    isWiring: !edit,
    anchors: rows.flatMap((row) => anchorOf(row)),
    added: { mentioned: namesIn(added.node.tokens, base).mentioned, introduced: new Set() },
    removed: noNames(),
  };
}

function hunksIn(base: Source | undefined, source: Source): Hunk[] {
  const tests = inlineTestsIn(source);
  const fresh = functionsLackingIn(base, source).filter(
    ({ node }) => !functionAround(node) && !tests.some((test) => test.holds(node)),
  );
  const gone = base ? functionsLackingIn(source, base) : [];
  const changes = changesBetween(
    rowsOf(base, base ? inlineTestsIn(base) : []),
    rowsOf(source, [...tests, ...fresh]),
  );

  const edits = changes.map((change): Hunk => {
    const [after, before] = [tokensOf(change.added), tokensOf(change.removed)];
    const [added, removed] = [namesIn(after, base), namesIn(before, source)];
    const isShell = (token: Node): boolean => {
      const holder =
        token.above((each) => each.isNamed && CLASS.test(each.type)) ?? (base ? undefined : source.root);
      return (
        before.length === 0 &&
        !token.above(isFunction) &&
        fresh.some(({ node }) => holder?.holds(node) || (!holder && statementOf(token)?.holds(node))) &&
        (!base || !holder || after.some(({ start }) => start === holder.start))
      );
    };
    const isGone = (token: Node): boolean =>
      gone.some(({ start, end }) => start <= token.start && token.start < end);
    // An import that only leads elsewhere, or a field's new tag, may be the fix itself.
    const keepsNames =
      before.length > 0 &&
      added.mentioned.size > 0 &&
      [...added.mentioned].join() === [...removed.mentioned].join();
    const inside = [...after, ...before, ...(change.after?.tokens ?? [])].find(({ isNamed }) => isNamed);
    const holder = inside && functionAround(inside);
    const line = change.added[0]?.line ?? change.after?.line ?? change.before?.endLine ?? 1;
    return {
      file: source.file,
      kind: after.length > 0 ? 'edit' : 'removal',
      name: holder && shownName(holder),
      line,
      endLine: change.added.at(-1)?.endLine ?? line,
      edits: undoing(change, source),
      isWiring:
        !keepsNames &&
        after.every((token) => isInert(token) || isShell(token)) &&
        before.every((token) => isInert(token) || isGone(token)),
      anchors: anchorsOf(change),
      added,
      removed,
    };
  });
  return [...edits, ...fresh.map((each) => functionHunk(each, base))].sort((a, b) => a.line - b.line);
}

/** A file that is deleted, or is in no language of ours, goes back as a whole. */
function wholeFileHunk(
  file: string,
  before: string | undefined,
  after: string | undefined,
  base: Source | undefined,
): Hunk {
  const [old, lines] = [new Set(before?.split('\n')), after?.trimEnd().split('\n') ?? []];
  const removed = namesIn(base?.root.tokens ?? [], undefined);
  removed.introduced.add(path.posix.parse(file).name);
  return {
    file,
    kind: after === undefined ? 'removal' : 'edit',
    line:
      Math.max(
        0,
        lines.findIndex((line) => !old.has(line)),
      ) + 1,
    endLine:
      Math.max(
        0,
        lines.findLastIndex((line) => !old.has(line)),
      ) + 1,
    isWiring:
      after === undefined ||
      MANIFEST.test(file) ||
      after.includes('\0') ||
      !isHandWritten(file, after) ||
      before?.replace(/\s+/g, '') === after.replace(/\s+/g, ''),
    anchors: [],
    added: noNames(),
    removed: after === undefined ? removed : noNames(),
  };
}

/** The hunks of the production change, in the order of their files and lines. */
export async function findHunks(change: Change, config: Config): Promise<Hunk[]> {
  const isIgnored = globMatcher(config.ignore);
  const hunks: Hunk[] = [];
  for (const file of change.production.filter((each) => !isProse(each))) {
    const [before, after] = [await change.base.read(file), await change.candidate.read(file)];
    const isOurs = isHandWritten(file, after ?? before ?? '') && !MANIFEST.test(file);
    const [base, source] = isOurs ? [await parseSource(file, before), await parseSource(file, after)] : [];
    const own =
      source && (base || before === undefined)
        ? hunksIn(base, source)
        : [wholeFileHunk(file, before, after, base)];
    hunks.push(...own.map((hunk) => ({ ...hunk, isWiring: hunk.isWiring || isIgnored(file) })));
  }
  // A constant that is added for other hunks to use is judged with them.
  const isUsed = (hunk: Hunk): boolean =>
    hunks.some(
      (other) => other !== hunk && [...hunk.added.introduced].some((name) => other.added.mentioned.has(name)),
    );
  for (const hunk of hunks)
    hunk.isWiring ||= hunk.name === undefined && hunk.removed.mentioned.size === 0 && isUsed(hunk);
  return hunks;
}
