import { childrenOf, descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { grammarFor } from '../grammar';
import type { TestDefinition } from '../../../replay/language';

const SUITE = /^[xf]?(describe|suite|context)\b|^(test|t)\.(describe|suite)\b/;
const TEST = /^[xf]?(it|test|specify)\b|^\w+\.(test|it)$/;

function titleOf(argument: SyntaxNode | undefined, isTable: boolean): string | undefined {
  if (!argument || /function/.test(argument.type)) return undefined;
  if (argument.type !== 'string' && argument.type !== 'template_string') return '*';
  const parts = childrenOf(argument).map((part) => {
    if (part.type === 'template_substitution') return '*';
    return part.type === 'escape_sequence'
      ? ({ n: '\n', t: '\t' }[part.text.slice(1)] ?? part.text.slice(1))
      : part.text;
  });
  return isTable
    ? parts
        .join('')
        .replace(/%[sdifjopO#$]|\$[\w.#]+/g, '*')
        .replaceAll('%%', '%')
    : parts.join('');
}

function declared(call: SyntaxNode): { title: string; isSuite: boolean } | undefined {
  const callee = call.childForFieldName('function')?.text ?? '';
  const args = call.childForFieldName('arguments');
  // `test.each(rows)` and `test.skipIf(x)` only make the function that declares the test.
  const isFactory =
    call.parent?.type === 'call_expression' && call.parent.childForFieldName('function')?.id === call.id;
  const isSuite = SUITE.test(callee);
  if (!args || isFactory || (!isSuite && !TEST.test(callee))) return undefined;
  const given = childrenOf(args).filter(({ type }) => type !== 'comment');
  const title =
    given.length > 1 || /\.todo$/.test(callee) ? titleOf(given[0], /\.(each|for)\b/.test(callee)) : undefined;
  return title === undefined ? undefined : { title, isSuite };
}

export const declaresTest = (node: SyntaxNode): boolean =>
  node.type === 'call_expression' && declared(node)?.isSuite === false;

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  const grammar = grammarFor(file);
  if (!grammar) return [];
  return withSyntax(grammar, text, (root) => {
    const tests: TestDefinition[] = [];
    let open: { title: string; end: number }[] = [];
    for (const call of descendantsOf(root, 'call_expression')) {
      if (
        !/^[xf]?(describe|suite|context|it|test|specify)\b|^\w+\.(test|it)\b/.test(
          text.slice(call.startIndex, call.startIndex + 24),
        )
      )
        continue;
      const found = declared(call);
      if (!found) continue;
      open = [...open.filter(({ end }) => end > call.startIndex), { title: found.title, end: call.endIndex }];
      if (!found.isSuite)
        tests.push({
          titles: open.map(({ title }) => title),
          line: call.startPosition.row + 1,
          endLine: call.endPosition.row + 1,
        });
    }
    return tests;
  });
}
