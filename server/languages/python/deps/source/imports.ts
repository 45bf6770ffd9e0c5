import { contentOf, splitAtCommas, type PythonStatement, type PythonToken } from '../../formats/statements';

/** One name that a statement imports. */
export interface PythonImport {
  statement: PythonStatement;
  /** The dots before a relative import. */
  level: number;
  module: PythonToken[];
  /** For `from module import member`; it may be `*`. */
  member?: PythonToken;
  alias?: PythonToken;
}

type Clause = Pick<PythonImport, 'alias'> & { path: PythonToken[] };

/** `a.b.c` or `a.b.c as d`; nothing for any other run of tokens. */
function clauseOf(tokens: PythonToken[]): Clause | undefined {
  const alias = tokens.at(-2)?.text === 'as' ? tokens.at(-1) : undefined;
  const dotted = alias ? tokens.slice(0, -2) : tokens;
  const isWellFormed = dotted.every(({ kind, text }, index) => (index % 2 ? text === '.' : kind === 'name'));
  return isWellFormed && dotted.length % 2
    ? { path: dotted.filter(({ kind }) => kind === 'name'), alias }
    : undefined;
}

const clausesOf = (tokens: PythonToken[]): Clause[] =>
  splitAtCommas(tokens).flatMap((part) => clauseOf(part) ?? []);

/** What follows `import` in a `from` statement. An unclosed bracket may have swallowed the lines after it. */
function membersOf(tokens: PythonToken[]): Clause[] {
  if (tokens[0]?.text === '*') return [{ path: tokens.slice(0, 1) }];
  if (tokens[0]?.text !== '(') return clausesOf(tokens);
  return tokens.at(-1)?.text === ')' && tokens.at(-1)?.depth === 0 ? clausesOf(tokens.slice(1, -1)) : [];
}

export function importsOf(statement: PythonStatement): PythonImport[] {
  if (!/^(import|from|lazy)$/.test(statement.keyword)) return [];
  const [first, ...rest] = statement.tokens.slice(statement.keyword === 'lazy' ? 1 : 0);
  if (first?.text === 'import')
    return clausesOf(rest).map(({ path, alias }) => ({ statement, level: 0, module: path, alias }));
  const divide = rest.findIndex(({ text }) => text === 'import');
  if (first?.text !== 'from' || divide < 1) return [];
  const level = rest.findIndex(({ text }) => text !== '.');
  const module = level === divide ? [] : clauseOf(rest.slice(level, divide))?.path;
  if (!module) return [];
  const members = membersOf(rest.slice(divide + 1));
  if (members.length === 0) return [{ statement, level, module, member: { ...first, text: '*' } }];
  return members.map(({ path: [member], alias }) => ({ statement, level, module, member, alias }));
}

/** `import_module("a.b")` and `__import__("a")` with a plain literal, as imports of the top-level module. */
export function calledImportsOf(statement: PythonStatement): PythonImport[] {
  const { tokens } = statement;
  return tokens.flatMap(({ text }, at) => {
    const literal = (text === 'import_module' || text === '__import__') && tokens[at + 2];
    if (!literal || tokens[at + 1]?.text !== '(' || tokens[at + 3]?.text !== ')') return [];
    const isImportlib = tokens[at - 1]?.text !== '.' || tokens[at - 2]?.text === 'importlib';
    const top = isImportlib && /^["']([A-Za-z_]\w*)[\w.]*["']$/.exec(literal.text)?.[1];
    if (!top) return [];
    const { start } = contentOf(literal);
    return [{ statement, level: 0, module: [{ ...literal, text: top, start, end: start + top.length }] }];
  });
}

/** The name that an import binds, and the dotted path that it stands for. */
export function bindingOf({ module, member, alias }: PythonImport): { name: string; path: string[] } {
  const typed = member ? [...module, member] : alias ? module : module.slice(0, 1);
  const path = typed.map(({ text }) => text);
  return { name: alias?.text ?? path.at(-1) ?? '', path };
}
