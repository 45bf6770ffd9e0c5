import type { TestDefinition } from '../../../change/language';
import { childrenOf, descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { grammarFor } from '../grammar';

const SUITE = /^[xf]?(describe|suite|context)\b|^(test|t)\.(describe|suite)\b/;
const TEST = /^[xf]?(it|test|specify)$|^\w+\.(test|it)$/;
/** Members that leave the function what it is. Others, such as `it.effect`, are told by their arguments. */
const MODIFIED_TEST =
  /^[xf]?(it|test|specify)(\.(only|skip|todo|each|for|extend|concurrent|sequential|serial|fail\w*|fixme|(skip|run)If))+$/;
const MEMBER_OF_TEST = /^[xf]?(it|test|specify)\.(?!before|after|around)/;
const RUNNER_NAME = /\b[xf]?(describe|suite|context|it|test|specify)\b/;

/** What each other name stands for, as `onUnix` does for `it`. */
type Aliases = ReadonlyMap<string, string>;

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

/** The names by which a function is reached, without the arguments and conditions on the way. */
function pathOf(node: SyntaxNode | null | undefined, aliases: Aliases): string {
  const inner = (field: string): string => pathOf(node?.childForFieldName(field), aliases);
  switch (node?.type) {
    case 'identifier':
      return aliases.get(node.text) ?? node.text;
    case 'member_expression':
      return `${inner('object')}.${node.childForFieldName('property')?.text}`;
    case 'call_expression':
      return inner('function');
    case 'ternary_expression':
      return inner('consequence');
    case 'parenthesized_expression':
      return pathOf(childrenOf(node)[0], aliases);
    default:
      return '';
  }
}

function isInsideTest({ parent }: SyntaxNode, aliases: Aliases): boolean {
  if (!parent) return false;
  return declared(parent, aliases)?.isSuite === false || isInsideTest(parent, aliases);
}

/** Many a test calls its request or its row `test`, and Playwright's steps are members of it too. */
function isTestByMember(call: SyntaxNode, callee: string, given: SyntaxNode[], aliases: Aliases): boolean {
  if (!MEMBER_OF_TEST.test(callee)) return false;
  const [title, ...rest] = given.map(({ type }) => type);
  const hasBody = MODIFIED_TEST.test(callee)
    ? rest.length === 0 || rest.some((type) => !/string/.test(type))
    : /string/.test(title ?? '') && rest.some((type) => /function/.test(type));
  return hasBody && !isInsideTest(call, aliases);
}

function declared(call: SyntaxNode, aliases: Aliases): { title: string; isSuite: boolean } | undefined {
  const args = call.type === 'call_expression' ? call.childForFieldName('arguments') : undefined;
  // `test.each(rows)` and `test.skipIf(x)` only make the function that declares the test.
  const isFactory =
    call.parent?.type === 'call_expression' && call.parent.childForFieldName('function')?.id === call.id;
  if (!args || isFactory) return undefined;
  const callee = pathOf(call, aliases);
  const given = childrenOf(args).filter(({ type }) => type !== 'comment');
  const isSuite = SUITE.test(callee);
  if (!isSuite && !TEST.test(callee) && !isTestByMember(call, callee, given, aliases)) return undefined;
  const title =
    given.length > 1 || /\.todo$/.test(callee) ? titleOf(given[0], /\.(each|for)\b/.test(callee)) : undefined;
  return title === undefined ? undefined : { title, isSuite };
}

export const declaresTest = (node: SyntaxNode): boolean => declared(node, new Map())?.isSuite === false;

/** `start` gives the beginning of a node's text, which rules most nodes out at less cost than their syntax. */
function aliasesIn(root: SyntaxNode, start: (node: SyntaxNode) => string): Aliases {
  const aliases = new Map<string, string>();
  for (const binding of descendantsOf(root, 'variable_declarator')) {
    if (!RUNNER_NAME.test(start(binding))) continue;
    const name = binding.childForFieldName('name')?.text ?? '';
    const value = pathOf(binding.childForFieldName('value'), aliases);
    if (!RUNNER_NAME.test(name) && RUNNER_NAME.exec(value)?.index === 0) aliases.set(name, value);
  }
  return aliases;
}

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  const grammar = grammarFor(file);
  if (!grammar) return [];
  const start = ({ startIndex }: SyntaxNode): string => text.slice(startIndex, startIndex + 120);
  return withSyntax(grammar, text, (root) => {
    const aliases = aliasesIn(root, start);
    const tests: TestDefinition[] = [];
    let open: { title: string; end: number }[] = [];
    for (const call of descendantsOf(root, 'call_expression')) {
      const [head = '', name = ''] = /^([\w$]+)(\.\w+)?|^\(.*/s.exec(start(call)) ?? [];
      const found = (RUNNER_NAME.test(head) || aliases.has(name)) && declared(call, aliases);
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
