// Small wrong versions of changed lines, of the kinds that people write by mistake.
import type { Hunk } from '../../change/hunks/hunks';
import type { TextEdit } from '../../change/edits';
import { literalOf } from '../../change/source/literals';
import { isReturn, statementOf, unparenthesized } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';
import { witnessRulesIn } from '../language';
import {
  DEFENCE,
  isClamp,
  isComparedBefore,
  isExempt,
  OPERATION,
  shapesMessage,
  testsForConstant,
  testsForEmptiness,
} from './worth';

export interface Mutation {
  hunk: Hunk;
  /** The expression that it changes. */
  node: Node;
  edit: TextEdit;
  /** That expression afterwards. */
  becomes: string;
  /** Lowest for those whose survival says most. */
  rank: number;
  /** The case that it gets wrong is the one in which the truth of `condition` is not that of `unlike`. */
  wrongCase?: { condition: Node; unlike: string };
  /** Of its kind, many survivors give the same results as the candidate, so it takes a witness to report one. */
  needsWitness?: boolean;
}

const BOUNDARIES: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const SUMS: Record<string, string> = { '+': '-', '-': '+', '*': '+', '/': '*' };

export const replacing = ({ start, end }: Node, text: string): TextEdit => ({ start, end, text });

function mutationsOf(node: Node): Pick<Mutation, 'edit' | 'rank' | 'wrongCase' | 'needsWitness'>[] {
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
  const isLoop = /^(for|while)_/.test(statementOf(node)?.type ?? '');
  if (boundary) {
    const wrongCase = { condition: node, unlike: `${left.text} ${boundary} ${right.text}` };
    return isLoop || testsForEmptiness(node) || isClamp(node, [left, right]) || isComparedBefore(node)
      ? []
      : [{ rank: 0, wrongCase, needsWitness: !testsForConstant(node), edit: replacing(operator, boundary) }];
  }
  if (sum) {
    // A product that is far off passes mostly where its value, such as the size of a batch, changes no result.
    const needsWitness = /[*/]/.test(operator.text);
    return isLoop || node.all(/string/).length > 0
      ? []
      : [{ rank: 2, needsWitness, edit: replacing(operator, sum) }];
  }
  const isCondition =
    node.above((each) => each.field === 'condition' || isReturn(each)) ??
    (node.field === 'condition' ? node : undefined);
  if (!/^(&&|\|\||and|or)$/.test(operator.text) || !isCondition) return [];
  const neutral = /&&|and/.test(operator.text) ? '1 > 0' : '0 > 1';
  return [
    [left, right],
    [right, left],
  ].flatMap(([dropped = left, kept = right]) =>
    DEFENCE.test(unparenthesized(dropped).text) ||
    isComparedBefore(unparenthesized(dropped)) ||
    /&&|\|\||\b(and|or)\b/.test(dropped.text)
      ? []
      : {
          rank: 1,
          wrongCase: { condition: dropped, unlike: neutral },
          needsWitness: !testsForConstant(unparenthesized(dropped)),
          edit: replacing(node, kept.text),
        },
  );
}

/** `isRun` says whether a test runs this line. */
export function mutationsIn(source: ParsedFile, hunk: Hunk, isRun: (line: number) => boolean): Mutation[] {
  const [start, end] = [source.startOfLine(hunk.line), source.startOfLine(hunk.endLine + 1)];
  return source.nodes
    .filter((node) => node.isNamed && start <= node.start && node.end <= end && hunk.kind !== 'removal')
    .flatMap((node) =>
      mutationsOf(node).map((mutation) => {
        const { edit } = mutation;
        const becomes =
          source.text.slice(node.start, edit.start) + edit.text + source.text.slice(edit.end, node.end);
        return { ...mutation, hunk, node, becomes };
      }),
    )
    .filter(({ node }) => isRun(node.span.line) && !isExempt(node) && !shapesMessage(node))
    .filter(({ needsWitness }) => !needsWitness || witnessRulesIn(source.rules));
}
