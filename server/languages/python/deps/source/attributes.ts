import { wordsIn } from '../../../../formats/lines';
import type { PythonStatement, PythonToken } from '../../formats/statements';
import { innerNames } from './bindings';
import { guardOf } from './guards';
import { bindingOf, type PythonImport } from './imports';
import type { ScopedModule } from './scopes';

/** `name.a.b`, where `name` can only mean the dotted path `owner`, which an import bound to it. */
interface AttributeUse {
  statement: PythonStatement;
  owner: string[];
  names: PythonToken[];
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
  return wordsIn(text, start, /(?<![{\\]|\\N)\{\w+(?:\.\w+)+/g)
    .flatMap((field) => wordsIn(field.text, field.start, /\w+|./g))
    .map((part) => ({ ...part, kind: /\w/.test(part.text) ? 'name' : 'other', depth }));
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
      uses.push({ statement, owner, names: attributesAfter(tokens, index) });
    });
  }
  return uses;
}
