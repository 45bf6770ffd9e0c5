import { inlineTestsIn, isFunction } from '../../change/source/functions';
import { literalsIn, type LiteralValue } from '../../change/source/literals';
import { bindingsIn, isName } from '../../change/source/names';
import { isCall, isStatement, ownNodesOf } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';

/** The values that one statement of a test works with, directly or through variables. */
export interface Example {
  file: string;
  line: number;
  values: LiteralValue[];
  /** The names in it, and in the code that gives its variables their values. */
  names: string[];
}

const TRACED_DEPTH = 3;

/** For each name, the code that gives it its value: bindings, and calls on it such as `cart.add(3)`. */
function originsIn(scope: Node): Map<string, Node[]> {
  const origins = new Map<string, Node[]>();
  const note = (name: string, node: Node): void =>
    void origins.set(name, [...(origins.get(name) ?? []), node]);
  for (const { name, value } of bindingsIn(scope)) if (!isFunction(value)) note(name, value);
  for (const statement of scope.all(/^expression_statement$/)) {
    const receiver = /^(\w+)\.\w+\(/.exec(statement.text)?.[1];
    if (receiver && origins.has(receiver) && !/^(assert|t|test|expect)$/.test(receiver))
      note(receiver, statement);
  }
  return origins;
}

function valuesOf(
  nodes: Node[],
  statement: Node,
  origins: Map<string, Node[]>,
  depth: number,
): LiteralValue[] {
  const names = depth > 0 ? new Set(nodes.filter(isName).map(({ text }) => text)) : [];
  const isInSight = (origin: Node): boolean =>
    origin !== statement && (origin.above(isFunction)?.holds(statement) ?? true);
  const traced = [...names].flatMap((name) => origins.get(name)?.filter(isInSight) ?? []);
  return [
    ...literalsIn(nodes),
    ...(traced.length > 0 ? valuesOf(traced.flatMap(ownNodesOf), statement, origins, depth - 1) : []),
  ];
}

/** `isTestFile` is false for a production file, of which only the inline tests count. */
export function examplesIn(source: ParsedFile, isTestFile: boolean): Example[] {
  return (isTestFile ? [source.root] : inlineTestsIn(source)).flatMap((scope) => {
    const origins = originsIn(scope);
    return scope.nodes.filter(isStatement).flatMap((statement) => {
      const own = ownNodesOf(statement);
      const values = own.some((node) => isCall(node) || /^(if|assert|for)_/.test(node.type))
        ? valuesOf(own, statement, origins, TRACED_DEPTH)
        : [];
      if (values.length === 0) return [];
      const namesIn = (nodes: Node[]): string[] => nodes.filter(isName).map(({ text }) => text);
      const traced = namesIn(own).flatMap((name) => origins.get(name) ?? []);
      const names = namesIn([...own, ...traced.flatMap(ownNodesOf)]);
      return { file: source.file, line: statement.span.line, values, names };
    });
  });
}
