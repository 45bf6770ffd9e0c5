import type { LineRange } from '../../protocol/review';
import { CLASS, isFunction } from '../source/functions';
import { IMPORT } from '../source/names';
import { ownNodesOf, statementOf, statementsOf } from '../source/statements';
import type { Node } from '../source/tree';
import { isLogging, isPassingErrorOn } from './inert';
import { rowsLackingIn, type CodeRow, type RowChange } from './rows';

/** Some changed lines, and the statements whose running shows that they were reached. */
export interface Anchor extends LineRange {
  statements: Node[];
  /** It is outside any function, and so runs as its file loads. */
  isTopLevel: boolean;
  /** It only logs, or hands an error to the caller, so no test is expected to run it. */
  isRoutine?: boolean;
}

export const TYPE_DECLARATION =
  /^((interface|type_alias|type|ambient)_declaration|type_definition|(struct|enum|type|trait)_item|(struct|enum)_specifier|function_signature|abstract_method_signature)$/;
const NEVER_RUNS = /^(global|nonlocal|empty)_statement$|^attribute_item$|^preproc_/;

function evidenceFor(token: Node): Node | undefined {
  const statement = statementOf(token);
  if (!statement || NEVER_RUNS.test(statement.type) || token.above(IMPORT)) return undefined;
  // A signature counts as run when the body does, and not when the function is defined.
  const signed = ownNodesOf(statement).find(isFunction);
  const body = signed?.child('body');
  if (body && (signed?.holds(token) || !statement.above(isFunction))) return statementsOf(body)[0];
  const isDeclaration =
    CLASS.test(statement.type) ||
    TYPE_DECLARATION.test(statement.type) ||
    TYPE_DECLARATION.test(statement.child('declaration')?.type ?? '');
  const isMember = !statement.above(isFunction) && statement.above(TYPE_DECLARATION) !== undefined;
  const isBare = /^\w*_?declaration$/.test(statement.type) && !statement.text.includes('=');
  return isDeclaration || isMember || isBare ? undefined : statement;
}

/** Returns an empty list for a row that has no code to run, such as a closing bracket. */
export function anchorOf({ line, endLine, tokens }: CodeRow, changed = tokens): Anchor[] {
  const statements = [
    ...new Set(changed.filter(({ text }) => /\w|[-+*/<>=!%&|]/.test(text)).map(evidenceFor)),
  ].filter((each) => each !== undefined);
  if (statements.length === 0) return [];
  const isRoutine = tokens.every(
    (token) => !/\w/.test(token.text) || isLogging(token) || isPassingErrorOn(token),
  );
  return [
    { line, endLine, statements, isRoutine, isTopLevel: statements.some((each) => !each.above(isFunction)) },
  ];
}

/** The tokens of a row, without the prefix and the suffix that it shares with the row that it replaced. */
function changedTokens(row: CodeRow, old: CodeRow | undefined): Node[] {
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

export function anchorsOf({ removed, added, before, after }: RowChange): Anchor[] {
  const own = rowsLackingIn(removed, added);
  const anchors = (own.length > 0 ? own : added).flatMap((row) =>
    anchorOf(
      row,
      changedTokens(row, removed.length === added.length ? removed[added.indexOf(row)] : undefined),
    ),
  );
  if (added.length > 0) return anchors;
  // Removed code counts as reached if the code before or after it runs.
  const around = [before, after].flatMap((row) => (row ? anchorOf(row) : []));
  const line = after?.line ?? before?.endLine ?? 1;
  const statements = around.flatMap((anchor) => anchor.statements);
  return around.length > 0
    ? [{ line, endLine: line, statements, isTopLevel: around.some((each) => each.isTopLevel) }]
    : [];
}

/** Neighbouring lines joined into ranges. */
export function joinRanges(ranges: LineRange[]): LineRange[] {
  const joined: LineRange[] = [];
  for (const { line, endLine } of ranges.toSorted((a, b) => a.line - b.line)) {
    const open = joined.at(-1);
    if (open && line <= open.endLine + 1) open.endLine = Math.max(open.endLine, endLine);
    else joined.push({ line, endLine });
  }
  return joined;
}
