// What a piece of code says about whether a wrong version of it is worth a test.
import { isLogging, isPassingErrorOn } from '../../change/hunks/inert';
import { isFunction } from '../../change/source/functions';
import { literalOf } from '../../change/source/literals';
import { isDeclaration, isName } from '../../change/source/names';
import { calleeOf, isCall, statementOf, statementsOf } from '../../change/source/statements';
import type { Node } from '../../change/source/tree';

export const OPERATION = /^(binary_(expression|operator)|comparison_operator|boolean_operator)$/;
const ASSIGNMENT = /assignment/;
const MESSAGE_CALL = /(print|log|warn|debug|panic|assert|Error|Exception|Errorf|format)\w*!?$/i;
/** A size that is only a hint changes no result. */
const CAPACITY_CALL =
  /^(make|.*([cC]apacity|reserve|Grow|StringBuilder|ArrayList<?.*|HashMap<?.*|sleep|setTimeout))$/;
/** A clause that only keeps the next from failing, on a value that a type checker or a caller rules out. */
export const DEFENCE =
  /\b(null|undefined|None|nil|NULL|nullptr|typeof|isinstance|hasattr|instanceof|isArray|IsNil|ok)\b|^!*[\w.?]+$/;

export function isExempt(node: Node): boolean {
  const statement = statementOf(node);
  const call = node.above((each) => isCall(each) && (statement?.holds(each) ?? false));
  return (
    !node.above(isFunction) ||
    /^(throw|raise|assert)_/.test(statement?.type ?? '') ||
    (call !== undefined && (MESSAGE_CALL.test(calleeOf(call)) || CAPACITY_CALL.test(calleeOf(call)))) ||
    isLogging(node) ||
    isPassingErrorOn(node)
  );
}

/** Whether it stands in a condition that only decides on a variable which goes into a message and nowhere else. */
export function shapesMessage(node: Node): boolean {
  const choice = statementOf(node);
  const body = choice?.child('alternative') ? undefined : choice?.child('consequence');
  const [assignment, ...others] = body?.all(ASSIGNMENT) ?? [];
  const name = assignment?.child('left')?.text;
  if (!body || !name || others.length > 0 || statementsOf(body).length !== 1) return false;
  const isAssigned = (use: Node): boolean => use.above(ASSIGNMENT)?.child('left')?.text === name;
  const later =
    node.above(isFunction)?.tokens.filter(({ start, text }) => start >= body.end && text === name) ?? [];
  const uses = later.filter((use) => !isAssigned(use));
  return uses.length > 0 && uses.every(isExempt);
}

/** In `if (n > top) n = top` or `a > b ? a : b`, both branches give the same at the boundary. */
export function isClamp(comparison: Node, [left, right]: Node[]): boolean {
  const choice = comparison.above(/^(if_|(ternary|conditional)_expression)/);
  const codes = choice?.nodes.filter((each) => !comparison.holds(each) && !each.holds(comparison)) ?? [];
  const isGiven = (side: Node | undefined): boolean =>
    codes.some(
      (each) =>
        each.code === side?.code &&
        (each.parent === choice || /return|assignment|expression_list|^block$/.test(each.parent?.type ?? '')),
    );
  const negates = codes.some(({ code }) => code === `- ${left?.code}`);
  return isGiven(right) || (isGiven(left) && literalOf(right ?? comparison) === undefined) || negates;
}

const operandsOf = (node: Node): string | undefined => {
  const [left, operator, right] = OPERATION.test(node.type) ? node.children : [];
  return /^([<>]=?|[=!]==?)$/.test(operator?.text ?? '')
    ? [left?.code, right?.code].sort().join('\n')
    : undefined;
};

/** An earlier statement of its function has compared the same two values, and may have settled the case. */
export function isComparedBefore(comparison: Node): boolean {
  const [operands, start] = [operandsOf(comparison), statementOf(comparison)?.start ?? 0];
  const earlier = comparison.above(isFunction)?.nodes.filter(({ end }) => end <= start) ?? [];
  return operands !== undefined && earlier.some((node) => operandsOf(node) === operands);
}

/** A literal, or a name that comes from outside the function. */
function isConstant(node: Node): boolean {
  const [first] = node.tokens;
  if (literalOf(node) !== undefined) return true;
  if (
    !first ||
    first.text === 'self' ||
    !node.tokens.every((token) => isName(token) || /^(\.|::)$/.test(token.text))
  )
    return false;
  const declares = (token: Node): boolean => token.text === first.text && isDeclaration(token);
  return !node.above((each) => isFunction(each) && each.tokens.some(declares));
}

export function testsForEmptiness({ children: [left, , right] }: Node): boolean {
  const value = right && literalOf(right);
  return value === '' || (value === 0 && /\b(len|length|size|count)\b/i.test(left?.text ?? ''));
}

/** Someone has chosen such a value, so it is a case of its own. A test for emptiness is mostly a short cut. */
export function testsForConstant(comparison: Node): boolean {
  const [left, , right] = OPERATION.test(comparison.type) ? comparison.children : [];
  // `compare(a, b) < 0` is a comparison of two variables.
  const isThreeWay = left !== undefined && isCall(left) && /compare|cmp/i.test(calleeOf(left));
  return (
    !isThreeWay && !testsForEmptiness(comparison) && [left, right].some((side) => side && isConstant(side))
  );
}
