import { isFunction } from './functions';
import type { Node } from './tree';

const BLOCK = /^(statement_block|block|compound_statement|constructor_body|statement_list)$/;
const HOLDS_STATEMENTS =
  /^(program|module|source_file|translation_unit|(class|interface|enum)_body|enum_body_declarations|(field_)?declaration_list|switch_(body|block)|match_block|preproc_(if|ifdef|else|elif))$/;
const CASE =
  /^(switch_(case|default|block_statement_group|rule)|case_statement|(expression|default|type|communication)_case)$/;
const RETURN = /^return_(statement|expression)$/;

export const isBlock = (node: Node): boolean => BLOCK.test(node.type);

/** Whether statements that run follow each other directly inside this node. */
export const isStatementList = (node: Node): boolean =>
  isBlock(node) ||
  /^(program|module)$/.test(node.type) ||
  (CASE.test(node.type) && node.type !== 'switch_rule');

/** A statement, a declaration, a case, or the expression that is a function's whole body. */
export function isStatement(node: Node): boolean {
  const { parent } = node;
  if (!parent || !node.isNamed || isBlock(node) || /^(name|condition)$/.test(node.field ?? '')) return false;
  if (isBlock(parent) || HOLDS_STATEMENTS.test(parent.type) || CASE.test(node.type)) return true;
  if (isFunction(parent)) return node.field === 'body';
  return (
    /_statement$|^(elif|else|except|catch|finally)_clause$/.test(node.type) && node.field !== 'initializer'
  );
}

export function statementOf(node: Node): Node | undefined {
  return isStatement(node) ? node : node.above(isStatement);
}

/** The statements of a block, or a lone statement. An expression statement is given as its expression. */
export function statementsOf(node: Node | undefined): Node[] {
  if (!node) return [];
  if (isBlock(node) || node.type === 'else_clause') return node.named.flatMap(statementsOf);
  if (node.type === 'expression_statement') return node.named.slice(0, 1);
  return node.type === 'empty_statement' ? [] : [node];
}

/** The nodes of a statement, without those of the statements inside it. */
export function ownNodesOf(statement: Node): Node[] {
  const own: Node[] = [];
  for (let at = statement.first; at <= statement.last; at += 1) {
    const node = statement.source.nodes[at];
    if (node && node !== statement && (isBlock(node) || isStatement(node))) at = node.last;
    else if (node) own.push(node);
  }
  return own;
}

export const isReturn = (node: Node): boolean => RETURN.test(node.type);

/** The returns of this function or block, without those of the functions inside it. */
export function returnsIn(node: Node): Node[] {
  const owner = isFunction(node) ? node : node.above(isFunction);
  return node.all(RETURN).filter((each) => each.above(isFunction) === owner);
}

export function unparenthesized(node: Node): Node {
  const inner = /^(parenthesized_expression|condition_clause|(as|satisfies|non_null)_expression)$/.test(
    node.type,
  )
    ? node.named[0]
    : undefined;
  return inner ? unparenthesized(inner) : node;
}

export const isCall = (node: Node): boolean =>
  /^(call|call_expression|method_invocation|macro_invocation|new_expression|object_creation_expression)$/.test(
    node.type,
  );

export function argumentsOf(call: Node): Node[] {
  return (call.child('arguments') ?? call.named.find(({ type }) => type === 'token_tree'))?.named ?? [];
}

/** What is called, as written and without blanks. */
export function calleeOf(call: Node): string {
  const list = call.child('arguments') ?? call.named.find(({ type }) => type === 'token_tree');
  return call.source.text.slice(call.start, list?.start ?? call.end).replace(/^new |\s+/g, '');
}
