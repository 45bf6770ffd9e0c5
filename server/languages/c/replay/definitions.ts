import type { TestDefinition } from '../../../change/language';
import { Positions } from '../../../formats/positions';
import { descendantsOf, withSyntax } from '../../../syntax/parser';
import { commandsIn } from '../formats/cmake';

export const GOOGLE_TEST = /^(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+)\s*,\s*(\w+)/;

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  if (file.endsWith('CMakeLists.txt')) {
    const positions = new Positions(text);
    return commandsIn(text).flatMap(({ name, values, start, end }) => {
      const title = values[values[0] === 'NAME' ? 1 : 0]?.replace(/\$\{.*?\}/g, '*');
      return name === 'add_test' && title
        ? { titles: [title], line: positions.lineAt(start), endLine: positions.lineAt(end) }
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
