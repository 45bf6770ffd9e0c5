import { diffArrays } from 'diff';
import { isBlock, isStatement, isStatementList, statementOf } from '../source/statements';
import type { Node, ParsedFile } from '../source/tree';
import { isHelpText } from './help-text';

/** Past this many differing lines, a file counts as rewritten. */
const LONGEST_DIFF = 3000;

/** In these, a single comma makes a tuple of one value. */
const MADE_BY_COMMA = /^(tuple|subscript$|(expression|pattern)_list$|expression_statement$)/;

/** A line of code, or several where a string runs over them. */
export interface CodeRow {
  line: number;
  endLine: number;
  tokens: Node[];
}

/** Rows of the base, the rows of the candidate that replace them, and the candidate's rows before and after. */
export interface RowChange {
  removed: CodeRow[];
  added: CodeRow[];
  before?: CodeRow;
  after?: CodeRow;
}

export const tokensOf = (rows: CodeRow[]): Node[] => rows.flatMap(({ tokens }) => tokens);

/** The string with interpolations, if the token is its opening quote. */
const stringOpenedBy = ({ parent, previous }: Node): Node | undefined =>
  !previous && parent?.literalText !== undefined ? parent : undefined;

/** `leftOut` are stretches of the text that are no part of the comparison. */
export function rowsOf(source: ParsedFile | undefined, leftOut: { start: number; end: number }[]): CodeRow[] {
  const rows: CodeRow[] = [];
  for (const token of source?.root.tokens ?? []) {
    if (leftOut.some(({ start, end }) => start <= token.start && token.start < end)) continue;
    const line = token.source.lineAt(token.start);
    const whole = stringOpenedBy(token) ?? token;
    const endLine = token.source.lineAt(whole.start + whole.text.trimEnd().length);
    const open = rows.at(-1);
    if (open && open.endLine >= line)
      Object.assign(open, { endLine: Math.max(endLine, open.endLine) }).tokens.push(token);
    else rows.push({ line, endLine, tokens: [token] });
  }
  return rows;
}

/** What a formatter may add or drop: a line's final backslash, a last comma, or brackets around a whole value or one parameter. */
function isOptional(token: Node): boolean {
  const { type, parent } = token;
  if (type === 'line_continuation') return true;
  if (type === ',')
    return (
      /^[)\]}]$/.test(token.next?.type ?? ')') &&
      !(
        MADE_BY_COMMA.test(parent?.type ?? '') && parent?.children.find((each) => each.type === ',') === token
      )
    );
  if (type !== '(' && type !== ')') return false;
  if (parent?.type === 'formal_parameters') return parent.parent?.type === 'arrow_function';
  if (parent?.type === 'import_from_statement') return true;
  return (
    parent?.type === 'parenthesized_expression' &&
    /^(return_statement|assignment|variable_declarator)$/.test(parent.parent?.type ?? '')
  );
}

/** The same text for each way to quote it. Which quotes stand inside it still counts. */
const withPlainQuotes = (literal: string): string =>
  literal
    .replace(/^(\w*)('{3}|"{3}|['"])(.*)\2$/s, '$1"$3"')
    .replace(/\\(.)/gs, (whole, letter: string) => (/['"]/.test(letter) ? letter : whole));

function plainTextOf(token: Node): string {
  const { type, text } = token;
  // Blanks and formats are no tokens, so the opening quote of a string with interpolations stands for all its text.
  const opened = stringOpenedBy(token);
  if (opened) return withPlainQuotes(`${text}${opened.literalText}${opened.children.at(-1)?.text}`);
  if (type === 'string_end') return '"';
  if (type === 'jsx_text') return text.replace(/^\s*\n\s*|\s*\n\s*$/g, '');
  return type === 'string' ? withPlainQuotes(text) : text.trim();
}

/** Whether a statement of any kind starts with this node, also a clause such as `else`. */
const beginsAnyStatement = (node: Node): boolean =>
  isStatement(node) || (node.parent?.start === node.start && beginsAnyStatement(node.parent));

export function meaningOf(token: Node): string {
  const plain = plainTextOf(token).replaceAll('\r\n', '\n');
  if (!token.source.rules.hasSignificantIndentation || !beginsAnyStatement(token)) return plain;
  // The depth of indentation counts, and its width does not.
  let depth = '';
  for (let block = token.above(isBlock); block; block = block.above(isBlock)) depth += '\t';
  return depth + plain;
}

export function significantTokensOf(rows: CodeRow[]): Node[] {
  return tokensOf(rows).filter(
    (token) => !isOptional(token) && !token.source.rules.isInsignificant?.(token) && !isHelpText(token),
  );
}

/** Whether this node starts a statement that stands directly in a block or a file. */
const opensStatement = ({ parent, previous }: Node): boolean =>
  parent !== undefined && (isStatementList(parent) || (!previous && opensStatement(parent)));

/** Each row's meaning is kept, since a file's rows are compared as a whole and then one by one. */
const meanings = new WeakMap<CodeRow, string>();

function meaningOfRow(row: CodeRow): string {
  // Where semicolons are optional, a line break alone can divide a statement.
  const meaning =
    meanings.get(row) ??
    significantTokensOf([row])
      .map((token) => (opensStatement(token) ? '\n' : '') + meaningOf(token))
      .join(' ');
  meanings.set(row, meaning);
  return meaning;
}

/** A text that is equal for two runs of rows that differ only in comments and formatting. */
export const meaningOfRows = (rows: CodeRow[]): string => rows.map(meaningOfRow).filter(Boolean).join(' ');

/** Whether brackets only group. Around an optional chain or a macro's argument they also change the meaning. */
const onlyGroups = (node: Node | undefined): boolean =>
  node?.type === 'parenthesized_expression' &&
  node.parent?.type !== 'argument_list' &&
  !node.text.includes('?.');

/** Each token with the types of its ancestors. It is equal for rows that differ only in redundant brackets. */
function shapeOfRows(rows: CodeRow[]): string {
  const placeOf = ({ parent }: Node): string =>
    parent ? placeOf(parent) + (onlyGroups(parent) ? '' : `${parent.type}/`) : '';
  return significantTokensOf(rows)
    .filter((token) => token.isNamed || !onlyGroups(token.parent))
    .map((token) => placeOf(token) + meaningOf(token))
    .join(' ');
}

function depthOf(rows: CodeRow[]): number {
  return tokensOf(rows).reduce(
    (depth, { type }) => depth + (/^[([{]$/.test(type) ? 1 : /^[)\]}]$/.test(type) ? -1 : 0),
    0,
  );
}

/** Whether two changes, with these rows between them, are parts of one statement. */
function shareStatement(first: CodeRow[], second: CodeRow[]): boolean {
  const [last, next] = [tokensOf(first).at(-1), tokensOf(second)[0]];
  const statement = last && statementOf(last);
  const isLong = statement && statement.span.endLine - statement.span.line > 12;
  return statement !== undefined && next !== undefined && !isLong && statementOf(next) === statement;
}

/** The changes from `base` to `candidate`. Each leaves the brackets balanced when it is undone alone. */
export function changesBetween(base: CodeRow[], candidate: CodeRow[]): RowChange[] {
  // Rows with no meaning, such as those of a type, still differ in the brackets that they open or close.
  const keys = (rows: CodeRow[]): string[] =>
    rows.map((row) => meaningOfRows([row]) || `\0${depthOf([row])}`);
  const parts = diffArrays(keys(base), keys(candidate), { maxEditLength: LONGEST_DIFF }) ?? [
    { removed: true, added: false, count: base.length },
    { removed: false, added: true, count: candidate.length },
  ];
  const stretches: { from: number; to: number; start: number; end: number }[] = [];
  let [from, start] = [0, 0];
  for (const { added, removed, count } of parts) {
    const [to, end] = [from + (added ? 0 : count), start + (removed ? 0 : count)];
    const open = stretches.at(-1);
    const continues =
      open &&
      (open.end === start ||
        depthOf(base.slice(open.from, open.to)) !== depthOf(candidate.slice(open.start, open.end)) ||
        shareStatement(candidate.slice(open.start, open.end), candidate.slice(start, end)));
    if ((added || removed) && continues) Object.assign(open, { to, end });
    else if (added || removed) stretches.push({ from, to, start, end });
    [from, start] = [to, end];
  }
  return stretches
    .map((each) => ({
      removed: base.slice(each.from, each.to),
      added: candidate.slice(each.start, each.end),
      before: candidate[each.start - 1],
      after: candidate[each.end],
    }))
    .filter(
      ({ removed, added }) =>
        meaningOfRows(removed) !== meaningOfRows(added) && shapeOfRows(removed) !== shapeOfRows(added),
    );
}

/** The rows of `rows` that have no equal in `others`. */
export function rowsLackingIn(others: CodeRow[], rows: CodeRow[]): CodeRow[] {
  const known = new Set(others.map((row) => meaningOfRows([row])));
  return rows.filter((row) => !known.has(meaningOfRows([row])));
}
