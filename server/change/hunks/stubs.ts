// Edits that change what a function does. They only insert text, so imports stay used and searches of the source still match.
import { insertion, type TextEdit } from '../edits';
import type { NamedFunction } from '../source/functions';
import { isBlock, returnsIn, statementsOf } from '../source/statements';
import type { Node } from '../source/tree';

/** Writes a statement before another, which stands in a block. */
export function before({ source, start }: Node, statement: string): TextEdit {
  const indentation = source.text.slice(source.startOfLine(source.lineAt(start)), start);
  const separator = indentation.trim() === '' ? `\n${indentation}` : '; ';
  return insertion(start, statement + (source.rules.hasSignificantIndentation ? separator : ' '));
}

/** Inserts a first statement. Returns no edit for a body that is empty or is an expression. */
function startingWith({ body }: { body: Node }, statement: string): TextEdit[] {
  const first = statementsOf(body).find(
    ({ text }) => !/^(super|this) ?\(|^['"]use \w+['"]$|^(pass|\.\.\.)$/.test(text),
  );
  if (!first || !isBlock(body)) return [];
  return [before(first, statement)];
}

export const around = ({ start, end }: Node, [before, after]: [string, string]): TextEdit[] => [
  insertion(start, before),
  insertion(end, after),
];

/** Makes the function return this value at once; by default nothing, or its type's zero. */
export function returning(fn: NamedFunction, value = fn.node.source.rules.zeroValue(fn.node)): TextEdit[] {
  const { rules } = fn.node.source;
  if (isBlock(fn.body)) return startingWith(fn, rules.earlyReturn(value, fn.node));
  return rules.inPlaceOf ? around(fn.body, rules.inPlaceOf(value, fn.node)) : [];
}

/** Makes this block or expression throw. Returns no edit for an empty block. */
export function crashingIn(body: Node): TextEdit[] {
  const { rules } = body.source;
  if (isBlock(body)) return startingWith({ body }, rules.crash);
  return rules.isInterpreted
    ? [{ start: body.start, end: body.end, text: rules.crashWhereUnlike('1', '0') }]
    : [];
}

export function crashing(fn: NamedFunction): TextEdit[] {
  return startingWith(fn, fn.node.source.rules.crash);
}

/**
 * `wrongVersions` for languages without declared types. In the first version, the body runs and `spoil` swaps each result for another of
 * its type. In the others the body does not run, and the function returns one of `standIns`.
 */
export function untypedWrongVersions(fn: NamedFunction, spoil: string, standIns: string[]): TextEdit[][] {
  const results = isBlock(fn.body) ? returnsIn(fn.node).flatMap(({ named }) => named[0] ?? []) : [fn.body];
  return [
    results.flatMap((result) => around(result, [` ${spoil}((`, '))'])),
    ...standIns.map((value) => returning(fn, results.length > 0 ? value : undefined)),
  ];
}

export const givesValue = ({ node, body }: NamedFunction): boolean =>
  !isBlock(body) ||
  node.child('return_type') !== undefined ||
  returnsIn(node).some(({ named }) => named.length > 0);
