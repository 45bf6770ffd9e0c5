import path from 'node:path';
import { globMatcher, type Config } from '../../project/config';
import type { ChangedFile } from '../../protocol/replay';
import type { ExaminedHunk } from '../../protocol/review';
import { insertion, type TextEdit } from '../edits';
import { isBuildSettings, isPackageList } from '../files';
import { hasGeneratedHeader } from '../generated';
import { isProse } from '../sides';
import {
  functionAround,
  functionsLackingIn,
  inlineTestsIn,
  shownName,
  type NamedFunction,
} from '../source/functions';
import type { SourceParser } from '../source/parser';
import type { SourceRules } from '../source/rules';
import type { ParsedFile } from '../source/tree';
import type { Change } from '../tree';
import { anchorOf, anchorsOf, type Anchor } from './anchors';
import { isLogging, isPassingErrorOn, isVersionBump } from './inert';
import { namesIn, noNames, type HunkNames } from './names';
import { editOf, markRenames, swapsIn, type Swapping } from './repeats';
import { roleOf, type HunkRole } from './role';
import { changesBetween, rowsOf, tokensOf, type CodeRow, type RowChange } from './rows';
import { returning } from './stubs';
import { isWiring } from './wiring';

const MANIFEST = /(^|\/)(package\.json|Cargo\.toml|pyproject\.toml)$|\.d\.[cm]?ts$/;

/** A part of the production change that can be taken back on its own. */
export interface Hunk
  extends HunkRole, Swapping, Pick<ExaminedHunk, 'file' | 'kind' | 'name' | 'line' | 'endLine'> {
  /** The edits to the candidate that undo it. If they are absent, the whole file is undone. */
  edits?: TextEdit[];
  /** It has no behaviour of its own, as an import or a type has none, and is undone only together with other hunks. */
  isWiring: boolean;
  /** Absent for a file that goes back as a whole. */
  rules?: SourceRules;
  /** It only hands an error to the caller, which needs no test. */
  passesErrorOn?: boolean;
  rows: Pick<RowChange, 'removed' | 'added'>;
  anchors: Anchor[];
  added: HunkNames;
  removed: HunkNames;
}

/** An edit to the line `const f = () => {` starts outside the function, and still belongs to it. */
export const functionNameOf = ({ name, fn }: Hunk): string | undefined => name ?? (fn && shownName(fn));

export function resultOf({ file, line, kind }: Hunk, examined: ExaminedHunk[]): ExaminedHunk | undefined {
  return examined.find((each) => each.file === file && each.line === line && each.kind === kind);
}

/** Added lines are commented out and not deleted, so that a test that only searches the source still passes. */
function commentingOut({ line, endLine, tokens }: CodeRow, source: ParsedFile): TextEdit[] {
  const [start, end] = [source.startOfLine(line), source.startOfLine(endLine + 1)];
  const isContinued = /\\\r?\n/.test(source.text.slice(Math.max(0, start - 3), end));
  if (isContinued || tokens[0]?.above(/^jsx_/)) return [{ start, end, text: '' }];
  return Array.from({ length: endLine - line + 1 }, (_, at) =>
    insertion(source.startOfLine(line + at), `${source.rules.lineComment} `),
  );
}

/** A docstring is in no row, and can't stay when the definition above it goes. */
function withDocstring(row: CodeRow, source: ParsedFile): CodeRow {
  const colon = row.tokens.at(-1);
  const body = colon?.next?.tokens[0]?.start ?? colon?.parent?.end ?? 0;
  const docstring = source.comments.findLast(({ start }) => start > (colon?.start ?? 0) && start < body);
  return colon?.type === ':' && source.rules.isDocstring && docstring
    ? { ...row, endLine: source.lineAt(docstring.end) }
    : row;
}

function undoing({ removed, added, before }: RowChange, source: ParsedFile): TextEdit[] {
  const extentOf = (row: CodeRow, of: ParsedFile): [number, number] => [
    of.startOfLine(row.line),
    of.startOfLine(row.endLine + 1),
  ];
  const lines = removed.flatMap((row) =>
    row.tokens.slice(0, 1).map((token) => token.source.text.slice(...extentOf(row, token.source))),
  );
  const at = source.startOfLine(added[0]?.line ?? (before?.endLine ?? 0) + 1);
  // An edited header keeps its docstring.
  const header = removed.at(-1)?.tokens.at(-1)?.type === ':' ? added.at(-1) : undefined;
  const text = lines.map((line) => line.replace(/\n?$/, '\n')).join('');
  return [
    { start: at, end: at, text: at > 0 && source.text[at - 1] !== '\n' ? `\n${text}` : text },
    ...added.flatMap((row) => commentingOut(row === header ? row : withDocstring(row, source), source)),
  ];
}

function functionHunk(added: NamedFunction, base: ParsedFile | undefined): Hunk {
  const { source } = added.node;
  const edits = returning(added);
  const { line, endLine } = added.node.span;
  const rows = rowsOf(source, [
    { start: 0, end: added.node.start },
    { start: added.end, end: Infinity },
  ]);
  return {
    file: source.file,
    rules: source.rules,
    kind: 'new-function',
    name: shownName(added),
    line,
    endLine,
    edits,
    fn: added,
    rows: { removed: [], added: rows },
    isWiring: edits.length === 0,
    anchors: rows.flatMap((row) => anchorOf(row)),
    added: { mentioned: namesIn(added.node.tokens, base).mentioned, introduced: new Set() },
    removed: noNames(),
  };
}

function hunksIn(base: ParsedFile | undefined, source: ParsedFile): Hunk[] {
  const tests = inlineTestsIn(source);
  const lacking = functionsLackingIn(base, source);
  // An inner function is a part of the outer one, unless a decorator hands it to a framework.
  const standsAlone = ({ node, start }: NamedFunction): boolean =>
    !functionAround(node) ||
    (source.text[start] === '@' && !lacking.some((outer) => outer.node !== node && outer.node.holds(node)));
  const fresh = lacking.filter((fn) => standsAlone(fn) && !tests.some((test) => test.holds(fn.node)));
  const gone = base ? functionsLackingIn(source, base) : [];
  const changes = changesBetween(
    rowsOf(base, base ? inlineTestsIn(base) : []),
    rowsOf(source, [...tests, ...fresh]),
  );

  const edits = changes.map((change): Hunk => {
    const [after, before] = [tokensOf(change.added), tokensOf(change.removed)];
    const [added, removed] = [namesIn(after, base), namesIn(before, source)];
    const inside = [...after, ...before, ...(change.after?.tokens ?? [])].find(({ isNamed }) => isNamed);
    const holder = inside && functionAround(inside);
    const line = change.added[0]?.line ?? change.after?.line ?? change.before?.endLine ?? 1;
    return {
      file: source.file,
      rules: source.rules,
      kind: after.length > 0 ? 'edit' : 'removal',
      name: holder && shownName(holder),
      line,
      endLine: change.added.at(-1)?.endLine ?? line,
      edits: undoing(change, source),
      isWiring:
        isWiring(before, after, { fresh, gone, isNewFile: !base }) ||
        isVersionBump(change.removed, change.added) ||
        [...before, ...after].every(isLogging),
      ...roleOf(before, after, base, source),
      passesErrorOn: after.length > 0 && after.every(isPassingErrorOn),
      rows: change,
      swaps: swapsIn(change),
      edit: editOf(change),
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
  base: ParsedFile | undefined,
): Hunk {
  const [old, lines] = [new Set(before?.split('\n')), after?.trimEnd().split('\n') ?? []];
  const fresh = lines.flatMap((line, at) => (old.has(line) ? [] : at + 1));
  const removed = namesIn(base?.root.tokens ?? [], undefined);
  removed.introduced.add(path.posix.parse(file).name);
  return {
    file,
    kind: after === undefined ? 'removal' : 'edit',
    line: fresh[0] ?? 1,
    endLine: fresh.at(-1) ?? 1,
    isWiring:
      after === undefined ||
      after.includes('\0') ||
      before?.replace(/\s+/g, '') === after.replace(/\s+/g, ''),
    rows: { removed: after === undefined ? rowsOf(base, []) : [], added: [] },
    anchors: [],
    added: noNames(),
    removed: after === undefined ? removed : noNames(),
  };
}

/** The hunks of the production change, in the order of their files and lines. */
export async function findHunks(
  parser: SourceParser,
  change: Change,
  config: Config,
  split: ChangedFile[],
): Promise<Hunk[]> {
  const isIgnored = globMatcher(config.ignore);
  const hunks: Hunk[] = [];
  const roles = new Map(split.map((each) => [each.path, each]));
  for (const file of change.production) {
    const role = roles.get(file);
    if (role?.side === 'other' && isProse(file)) continue;
    const [before, after] = [await change.base.read(file), await change.candidate.read(file)];
    const isExempt =
      role?.side === 'other' ||
      role?.isGenerated === true ||
      hasGeneratedHeader(before ?? after ?? '') ||
      MANIFEST.test(file) ||
      isPackageList(file) ||
      (isBuildSettings(file) && !globMatcher(config.production)(file));
    const [base, source] = isExempt
      ? []
      : [await parser.parse(file, before), await parser.parse(file, after)];
    const own =
      source && (base || before === undefined)
        ? hunksIn(base, source)
        : [wholeFileHunk(file, before, after, base)];
    hunks.push(...own.map((hunk) => ({ ...hunk, isWiring: hunk.isWiring || isExempt || isIgnored(file) })));
  }
  // A constant that is added for other hunks to use is judged with them.
  const isUsed = (hunk: Hunk): boolean =>
    hunks.some(
      (other) => other !== hunk && [...hunk.added.introduced].some((name) => other.added.mentioned.has(name)),
    );
  for (const hunk of hunks)
    hunk.isWiring ||= hunk.name === undefined && hunk.removed.mentioned.size === 0 && isUsed(hunk);
  markRenames(hunks);
  return hunks;
}
