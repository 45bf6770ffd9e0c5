import { boundNames, innerNames, parametersOf } from './bindings';
import { guardOf } from './guards';
import { bindingOf, type PythonImport } from './imports';
import { scopeOf, type PythonStatement, type PythonToken } from '../../formats/statements';

/** `name.a.b`, where `name` can only mean what an import bound to it. */
export interface AttributeUse {
  statement: PythonStatement;
  /** The dotted path that `name` stands for. */
  owner: string[];
  attributes: PythonToken[];
}

type Scope = PythonStatement | undefined;

/** For each scope, the imported names that it binds: to a path, or to `null` when they may mean something else. */
class Meanings {
  private readonly scopes = new Map<Scope, Map<string, string[] | null>>();

  bind(scope: Scope, name: string, path: string[] | null): void {
    const names = this.scopes.get(scope) ?? new Map<string, string[] | null>();
    const agrees = !names.has(name) || names.get(name)?.join() === path?.join();
    this.scopes.set(scope, names.set(name, agrees ? path : null));
  }

  of(name: string, statement: PythonStatement): string[] | undefined {
    for (let scope = scopeOf(statement); ; scope = scopeOf(scope)) {
      const path = this.scopes.get(scope)?.get(name);
      if (path !== undefined || !scope) return path ?? undefined;
    }
  }
}

function meaningsIn(statements: PythonStatement[], imports: PythonImport[], imported: Set<string>): Meanings {
  const meanings = new Meanings();
  let bound: string[] = [];
  for (const one of imports) {
    const { name, path } = bindingOf(one);
    // `from datetime import *` rebinds `datetime`, and a guarded import may be of another release's module.
    if (name === '*') for (const earlier of bound) meanings.bind(undefined, earlier, null);
    else
      meanings.bind(
        scopeOf(one.statement),
        name,
        one.level > 0 || guardOf(one.statement) === 'optional' ? null : path,
      );
    bound = name === '*' ? [] : bound.concat(name);
  }
  for (const statement of statements) {
    const { tokens, keyword } = statement;
    const mayBind = tokens.some(({ text }, index) => imported.has(text) && tokens[index + 1]?.text !== '.');
    if (!mayBind) continue;
    const scope = keyword === 'global' ? undefined : scopeOf(statement);
    for (const name of boundNames(statement)) meanings.bind(scope, name, null);
    for (const name of parametersOf(statement)) meanings.bind(statement, name, null);
  }
  return meanings;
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

export function attributeUses(statements: PythonStatement[], imports: PythonImport[]): AttributeUse[] {
  const imported = new Set(imports.map((one) => bindingOf(one).name));
  const importing = new Set(imports.map(({ statement }) => statement));
  const others = statements.filter((statement) => !importing.has(statement));
  const meanings = meaningsIn(others, imports, imported);
  const uses: AttributeUse[] = [];
  for (const statement of others) {
    if (statement.keyword === 'import' || statement.keyword === 'from') continue;
    const tokens = [...statement.tokens, ...statement.tokens.flatMap(fieldTokens)];
    let shadowed: string[] | undefined;
    tokens.forEach(({ text }, index) => {
      if (tokens[index + 1]?.text !== '.' || !imported.has(text) || tokens[index - 1]?.text === '.') return;
      const owner = meanings.of(text, statement);
      if (!owner || (shadowed ??= innerNames(statement)).includes(text)) return;
      uses.push({ statement, owner, attributes: attributesAfter(tokens, index) });
    });
  }
  return uses;
}
