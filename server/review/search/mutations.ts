// Small wrong versions of changed lines, of the kinds that people write by mistake.
import type { Hunk } from '../hunks/hunks';
import { isLogging, isPassingErrorOn } from '../hunks/inert';
import { insertion, type TextEdit } from '../hunks/stubs';
import { isFunction } from '../source/functions';
import { literalOf } from '../source/literals';
import { calleeOf, isCall, isReturn, statementOf, unparenthesized } from '../source/statements';
import type { Node, ParsedFile } from '../source/tree';

export interface Mutation {
  hunk: Hunk;
  /** The expression that it changes. */
  node: Node;
  edit: TextEdit;
  /** That expression afterwards. */
  becomes: string;
  /** Lowest for those whose survival says most. */
  rank: number;
}

const OPERATION = /^(binary_(expression|operator)|comparison_operator|boolean_operator)$/;
const BOUNDARIES: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const SUMS: Record<string, string> = { '+': '-', '-': '+', '*': '+', '/': '*' };
const MESSAGE_CALL = /(print|log|warn|debug|panic|assert|Error|Exception|Errorf|format)\w*!?$/i;
/** A size that is only a hint changes no result. */
const CAPACITY_CALL =
  /^(make|.*([cC]apacity|reserve|Grow|StringBuilder|ArrayList<?.*|HashMap<?.*|sleep|setTimeout))$/;
/** A clause that only keeps the next from failing, on a value that a type checker or a caller rules out. */
const DEFENCE =
  /\b(null|undefined|None|nil|NULL|nullptr|typeof|isinstance|hasattr|instanceof|isArray|ok)\b|^!*[\w.?]+$/;

function isExempt(node: Node): boolean {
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

/** In `if (n > top) n = top` or `a > b ? a : b`, both branches give the same at the boundary. */
function isClamp(comparison: Node, [left, right]: Node[]): boolean {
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

function mutationsOf(node: Node): Pick<Mutation, 'edit' | 'rank'>[] {
  const replacing = ({ start, end }: Node, text: string): TextEdit => ({ ...insertion(start, text), end });
  const value = literalOf(node);
  if (typeof value === 'boolean' && node.parent && isReturn(node.parent)) {
    const opposite = value ? 'false' : 'true';
    return [
      {
        rank: 2,
        edit: replacing(
          node,
          /^[TF]/.test(node.text) ? opposite.replace(/./, (first) => first.toUpperCase()) : opposite,
        ),
      },
    ];
  }
  const [left, operator, right, ...more] = OPERATION.test(node.type) ? node.children : [];
  if (!left || !operator || !right || more.length > 0) return [];
  const [boundary, sum] = [BOUNDARIES[operator.text], SUMS[operator.text]];
  if (boundary) {
    const isLoop = /^(for|while)_/.test(statementOf(node)?.type ?? '');
    const isEmptiness = literalOf(right) === 0 && /\b(len|length|size|count)\b/i.test(left.text);
    return isLoop || isEmptiness || isClamp(node, [left, right])
      ? []
      : [{ rank: 0, edit: replacing(operator, boundary) }];
  }
  if (sum) return node.all(/string/).length > 0 ? [] : [{ rank: 2, edit: replacing(operator, sum) }];
  const isCondition =
    node.above((each) => each.field === 'condition' || isReturn(each)) ??
    (node.field === 'condition' ? node : undefined);
  if (!/^(&&|\|\||and|or)$/.test(operator.text) || !isCondition) return [];
  return [
    [left, right],
    [right, left],
  ].flatMap(([dropped = left, kept = right]) =>
    DEFENCE.test(unparenthesized(dropped).text) || /&&|\|\||\b(and|or)\b/.test(dropped.text)
      ? []
      : { rank: 1, edit: replacing(node, kept.text) },
  );
}

/** `isRun` says whether a test runs this line. */
export function mutationsIn(source: ParsedFile, hunk: Hunk, isRun: (line: number) => boolean): Mutation[] {
  const [start, end] = [source.startOfLine(hunk.line), source.startOfLine(hunk.endLine + 1)];
  return source.nodes
    .filter((node) => node.isNamed && start <= node.start && node.end <= end && hunk.kind !== 'removal')
    .flatMap((node) =>
      mutationsOf(node).map(({ edit, rank }) => {
        const becomes =
          source.text.slice(node.start, edit.start) + edit.text + source.text.slice(edit.end, node.end);
        return { hunk, node, edit, rank, becomes };
      }),
    )
    .filter(({ node }) => isRun(node.span.line) && !isExempt(node));
}
