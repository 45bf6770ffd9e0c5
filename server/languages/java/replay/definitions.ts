import type { TestDefinition } from '../../../change/language';
import { childrenOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';

export const TEST_ANNOTATION =
  /@([\w.]+\.)?(\w*Test|TestFactory|TestTemplate|Theory|Property)\b(?<!(Before|After)Test)|\bextends TestCase\b/;

export const isType = ({ type }: SyntaxNode): boolean =>
  /^(class|interface|enum|record)_declaration$/.test(type);

export const modifiersOf = (member: SyntaxNode): string =>
  childrenOf(member).find(({ type }) => type === 'modifiers')?.text ?? '';

/** The members of a type, or the declarations of a file. */
export function membersOf(node: SyntaxNode): SyntaxNode[] {
  return childrenOf(node.childForFieldName('body') ?? node)
    .flatMap((member) => (member.type === 'enum_body_declarations' ? childrenOf(member) : member))
    .filter(({ type }) => !type.endsWith('comment'));
}

export function isTestMethod(member: SyntaxNode): boolean {
  if (member.type !== 'method_declaration') return false;
  // JUnit 3 goes by the name.
  return TEST_ANNOTATION.test(modifiersOf(member)) || /^public\s+void\s+test\w*\(\)/.test(member.text);
}

function testsIn(node: SyntaxNode, suites: string[]): TestDefinition[] {
  return membersOf(node).flatMap((member) => {
    const name = member.childForFieldName('name');
    if (name && isType(member)) return testsIn(member, [...suites, name.text]);
    if (!name || !isTestMethod(member)) return [];
    return {
      titles: [...suites, name.text],
      line: name.startPosition.row + 1,
      endLine: member.endPosition.row + 1,
    };
  });
}

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  return file.endsWith('.java') && /Test|Theory|Property/.test(text)
    ? withSyntax('java', text, (root) => testsIn(root, []))
    : [];
}
