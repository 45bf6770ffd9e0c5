import type { TestDefinition } from '../../../change/language';
import { childrenOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';

export interface Definition {
  name: string;
  isClass: boolean;
  /** The `def` or `class` itself, without its decorators. */
  node: SyntaxNode;
  body: SyntaxNode;
}

export function definitionOf(statement: SyntaxNode): Definition | undefined {
  const node = statement.childForFieldName('definition') ?? statement;
  const [name, body] = [node.childForFieldName('name'), node.childForFieldName('body')];
  if (!/^(function|class)_definition$/.test(node.type) || !name || !body) return undefined;
  return { name: name.text, isClass: node.type === 'class_definition', node, body };
}

/** The statements of a module or a class, with those under an `if`, `try` or `with` in place of it. */
export function statementsOf(block: SyntaxNode): SyntaxNode[] {
  const nested = (node: SyntaxNode): SyntaxNode[] =>
    childrenOf(node).flatMap((part) =>
      part.type === 'block' ? statementsOf(part) : part.type.endsWith('_clause') ? nested(part) : [],
    );
  return childrenOf(block).flatMap((statement) =>
    /^(if|try|with)_statement$/.test(statement.type) ? nested(statement) : statement,
  );
}

export function isTestFunction(statement: SyntaxNode, { name, isClass, node }: Definition): boolean {
  const decorators = statement.text.slice(0, node.startIndex - statement.startIndex);
  return !isClass && /^test|^runTest$/.test(name) && !/\bfixture\b/.test(decorators);
}

function testsIn(block: SyntaxNode, suites: string[]): TestDefinition[] {
  return statementsOf(block).flatMap((statement) => {
    const definition = definitionOf(statement);
    if (definition?.isClass) return testsIn(definition.body, [...suites, definition.name]);
    if (!definition || !isTestFunction(statement, definition)) return [];
    const { node, name } = definition;
    return { titles: [...suites, name], line: node.startPosition.row + 1, endLine: node.endPosition.row + 1 };
  });
}

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  if (!file.endsWith('.py') || !/\bdef (test|runTest)/.test(text)) return [];
  return withSyntax('python', text, (root) => testsIn(root, []));
}
