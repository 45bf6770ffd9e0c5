import type { PythonStatement, PythonToken } from '../../formats/statements';
import { innerNames } from './bindings';
import { guardOf } from './guards';
import { bindingOf, type PythonImport } from './imports';
import type { ScopedModule } from './scopes';

/** `name.a.b`, where `name` can only mean what an import bound to it. */
export interface AttributeUse {
  statement: PythonStatement;
  /** The dotted path that `name` stands for. */
  owner: string[];
  attributes: PythonToken[];
}

/** The dotted path that a name stands for, if nothing but imports of that path binds it. */
function importedPath(module: ScopedModule, name: string, statement: PythonStatement): string[] | undefined {
  const bindings = module.lookUp(name, statement) ?? [];
  // A guarded import may be of another release's module.
  const paths = bindings.map(({ imported }) =>
    imported?.level === 0 && guardOf(imported.statement) !== 'optional'
      ? bindingOf(imported).path
      : undefined,
  );
  return paths.every((path) => path?.join() === paths[0]?.join()) && !module.mayBeReplaced(bindings)
    ? paths[0]
    : undefined;
}

function attributesAfter(tokens: PythonToken[], index: number): PythonToken[] {
  const attributes: PythonToken[] = [];
  for (let dot = index + 1; tokens[dot]?.text === '.'; dot += 2) {
    const name = tokens[dot + 1];
    if (name?.kind !== 'name') break;
    attributes.push(name);
  }
  return attributes;
}

/** The dotted names that open an f-string's fields, as tokens. */
function fieldTokens({ kind, text, start, depth }: PythonToken): PythonToken[] {
  if (kind !== 'string' || !/^r?[ft]/i.test(text) || /\bfor\b.*\bin\b|\blambda\b/.test(text)) return [];
  return [...text.matchAll(/(?<![{\\]|\\N)\{\w+(?:\.\w+)+/g)].flatMap(({ 0: field, index }) =>
    [...field.matchAll(/\w+|./g)].map(({ 0: part, index: at }): PythonToken => {
      const from = start + index + at;
      return {
        kind: /\w/.test(part) ? 'name' : 'other',
        text: part,
        start: from,
        end: from + part.length,
        depth,
      };
    }),
  );
}

export function attributeUses(module: ScopedModule, imports: PythonImport[]): AttributeUse[] {
  const imported = new Set(imports.map((one) => bindingOf(one).name));
  const uses: AttributeUse[] = [];
  for (const statement of module.statements) {
    if (statement.keyword === 'import' || statement.keyword === 'from') continue;
    const tokens = [...statement.tokens, ...statement.tokens.flatMap(fieldTokens)];
    let shadowed: string[] | undefined;
    tokens.forEach(({ text }, index) => {
      if (tokens[index + 1]?.text !== '.' || !imported.has(text) || tokens[index - 1]?.text === '.') return;
      const owner = importedPath(module, text, statement);
      if (!owner || (shadowed ??= innerNames(statement)).includes(text)) return;
      uses.push({ statement, owner, attributes: attributesAfter(tokens, index) });
    });
  }
  return uses;
}
