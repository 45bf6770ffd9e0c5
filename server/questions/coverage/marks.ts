// Where a mark is written, so that it runs just when a statement does.
import type { TextEdit } from '../../change/edits';
import { around, before } from '../../change/hunks/stubs';
import { attributesOf, isFunction } from '../../change/source/functions';
import { isBlock, isStatement, isStatementList } from '../../change/source/statements';
import type { Node } from '../../change/source/tree';
import type { Mark, MarkRules } from './tool';

/** These have no code of their own, so the first statement that they lead to speaks for them. */
const LEADS_ON = /_clause$|case|^switch_(default|block_statement_group|rule)$|^labeled_/;
/** A directive, or the call of another constructor, must come first. */
const COMES_FIRST = /^(super|this) ?\(|^['"]use \w+['"]/;
/** A compiler may work these out by itself, and allows no side effect in them. */
const CONSTANT = /^[^{(=]*\b(const fn|constexpr|consteval)\b|^(pub(\(\w+\))? )?(const|static) \w+\s*:[^=]*=/;

export const keyOfStatement = ({ source, start, type }: Node): string => `${source.file}:${start}:${type}`;

/** Returns no edit where the statement can't have a mark, as a member of a class can't. */
export function markingEdits(statement: Node | undefined, mark: Mark, rules: MarkRules): TextEdit[] {
  const parent = statement?.parent;
  if (!statement || !parent) return [];
  const isConstant = ({ source, start, type }: Node): boolean =>
    /_(item|definition)$/.test(type) && CONSTANT.test(source.text.slice(start, start + 200));
  if (statement.above(isConstant)) return [];
  const marking = (node: Node | undefined): TextEdit[] => markingEdits(node, mark, rules);
  const asExpression = (node: Node | undefined): TextEdit[] =>
    node && rules.expression ? around(node, rules.expression(mark)) : [];

  if (isBlock(statement)) return marking(statement.named[0]);
  if (parent.type === 'expression_statement') return marking(parent);
  if (statement.type === 'elif_clause') return asExpression(statement.child('condition'));
  if (isFunction(parent) || parent.type === 'match_arm') return asExpression(statement);
  if (/^(match_arm|else_clause)$/.test(statement.type)) return marking(statement.named.at(-1));
  if (LEADS_ON.test(statement.type))
    return marking(statement.named.find((each) => isBlock(each) || isStatement(each)));
  if (COMES_FIRST.test(statement.source.text.slice(statement.start, statement.start + 20)))
    return marking(parent.named[parent.named.indexOf(statement) + 1]);
  if (isStatementList(parent) && (parent.parent || statement.source.rules.isInterpreted))
    return [before(attributesOf(statement)[0] ?? statement, rules.statement(mark))];
  // The lone statement of a branch or a loop.
  const isLone =
    /_(statement|clause)$/.test(parent.type) && !statement.source.rules.hasSignificantIndentation;
  return isLone ? around(statement, [`{ ${rules.statement(mark)} `, ' }']) : [];
}
