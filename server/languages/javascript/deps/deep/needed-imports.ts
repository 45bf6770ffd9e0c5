import type * as TS from 'typescript';
import type { Range } from '../../../../formats/positions';

const wordsOf = (text: string): string[] => text.match(/[\w$]+/g) ?? [];

/** All that looks like an import. One too many only loads a file in vain. */
export function specifiersIn(code: string): string[] {
  return code.match(/(?<=\b(?:from|import|require)\s{0,9}\(?\s{0,9}['"])[^'"\s]+/g) ?? [];
}

function declaredBy(ts: typeof TS, statement: TS.Statement): string[] {
  const { name } = statement as TS.DeclarationStatement;
  const names = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations.map((one) => one.name)
    : [ts.isImportDeclaration(statement) ? statement.importClause : name];
  return names.flatMap((one) => wordsOf(one?.getText() ?? ''));
}

/**
 * The specifiers that these lines can depend on: those in their top-level statements, in the statements that declare a
 * word of those, and so on. Loading declarations is most of the compiler's work, and an edit needs few of a file's.
 */
export function neededImports(ts: typeof TS, name: string, text: string, lines: Range[]): string[] {
  const file = ts.createSourceFile(name, text, ts.ScriptTarget.ESNext, true);
  const declared = new Map(file.statements.map((one) => [one, declaredBy(ts, one)]));
  const needed = new Set(
    file.statements.filter((one) => lines.some(({ start, end }) => start < one.end && one.getStart() < end)),
  );
  for (const statement of needed) {
    const words = new Set(ts.isImportDeclaration(statement) ? [] : wordsOf(statement.getText()));
    for (const [other, names] of declared) if (names.some((name) => words.has(name))) needed.add(other);
  }
  return [...needed].flatMap((one) => specifiersIn(one.getText()));
}
