import { descendantsOf, withSyntax } from '../../../syntax/parser';
import type { TestDefinition } from '../../../replay/language';
import { commandsOf } from './cmake';

export const GOOGLE_TEST = /^(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+)\s*,\s*(\w+)/;

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  if (file.endsWith('CMakeLists.txt')) {
    return commandsOf(text).flatMap(({ name, args, nameAt, end }) => {
      const title = args[args[0] === 'NAME' ? 1 : 0]?.replace(/\$\{.*?\}/g, '*');
      return name === 'add_test' && title
        ? { titles: [title], line: lineAt(nameAt), endLine: lineAt(end) }
        : [];
    });
  }
  if (!/\bTEST(_[FP])?\(|TYPED_TEST/.test(text)) return [];
  return withSyntax('cpp', text, (root) =>
    descendantsOf(root, 'function_definition').flatMap(({ text: source, startPosition, endPosition }) => {
      const titles = GOOGLE_TEST.exec(source)?.slice(1);
      return titles ? { titles, line: startPosition.row + 1, endLine: endPosition.row + 1 } : [];
    }),
  );
}
