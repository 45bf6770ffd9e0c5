import type { CodeBlock } from './blocks';
import { is, listAt, tokenise, type JsToken } from './tokens';

/** An export that is taken by name. */
export interface ImportedName {
  exported: JsToken;
  local?: JsToken;
  isType?: boolean;
  /** Taken at run time, where an absent name is only `undefined`. */
  mayBeTested?: boolean;
}

/** One place that names a module. Offsets are the block's. */
export interface JsImport {
  specifier: JsToken;
  names: ImportedName[];
  /** Local names of the whole module. */
  wholes: JsToken[];
  /** The local name of the default export. */
  fallback?: JsToken;
  isTypeOnly: boolean;
  /** Inside `try` or `catch`, or before `.catch`, where the code expects that it may be absent. */
  isGuarded: boolean;
}

type Bindings = Pick<JsImport, 'names' | 'wholes' | 'fallback' | 'isTypeOnly'>;

/** Text that may be a specifier other than a relative path. Nothing after the last one needs reading. */
const CANDIDATE =
  /\b(?:from(?<=(?:[}*/\n]|\b(?:import|export|as|type|typeof|defer|source)\s+\S{1,200}\s)\s{0,80}from)|import|(?:import|require|(?:require|meta)\.resolve)\s*\()\s*(?:\/\*[^]{0,200}?\*\/\s*|\/\/.*\n\s*){0,4}['"`][^./]/g;
/** A run of whole statements that import relative paths. Most of a header is that, and it is cheaper to blank than to read. */
const RELATIVE_IMPORTS = /^(?:import [\w\s{},*$]{1,2000}? from (['"])\.[\w./-]*\1;?\s*)+/gm;
/** `require` under another name. One that is made for another file finds other packages. */
const LOADER = /^const (?!require\b)([\w$]+) = (?:\w+\.)?createRequire\(import\.meta\.url\);?\s*$/m;
const DECLARES = ['const', 'let', 'var', 'import'];
const KEYWORDS = new Set(['import', 'export', 'require']);
/** No real import clause has more tokens than this. */
const LONGEST_CLAUSE = 5000;
/** Characters after the last specifier that may bear on it. */
const READ_PAST_END = 2000;

const noBindings = (): Bindings => ({ names: [], wholes: [], isTypeOnly: false });
const isMember = (tokens: JsToken[], at: number): boolean => is(tokens[at - 1], '.', '?.');

/** `{ a, b as c, type D }`. */
function namedImports(parts: JsToken[][]): ImportedName[] {
  return parts.flatMap((part) => {
    const words = is(part[0], 'type', 'typeof') && part.length % 2 === 0 ? part.slice(1) : part;
    const isWhole = words.length === 1 || (words.length === 3 && is(words[1], 'as'));
    return isWhole && words[0] ? [{ exported: words[0], local: words.at(-1), isType: words !== part }] : [];
  });
}

/** A list of imports holds no brace, so the search for a half-typed one's end stops at the next. */
function nextBrace(tokens: JsToken[], from: number): number {
  let at = from + 1;
  while (at < tokens.length && !is(tokens[at], '{', '}')) at += 1;
  return at;
}

/** The statement that the `import` or `export` at `keyword` begins, if it has a `from`. */
function readClause(tokens: JsToken[], keyword: number): (Bindings & { specifier: JsToken }) | undefined {
  const bindings = noBindings();
  const isImport = is(tokens[keyword], 'import');
  for (let at = keyword + 1, token; (token = tokens[at]) && at < keyword + LONGEST_CLAUSE; at += 1) {
    const next = tokens[at + 1];
    if (is(token, 'from') && next?.kind === 'string') return { ...bindings, specifier: next };
    if (is(token, '{')) {
      const close = nextBrace(tokens, at);
      if (!is(tokens[close], '}') || !is(tokens[close + 1], 'from')) return undefined;
      bindings.names = namedImports(listAt(tokens, at).parts).map((name) =>
        isImport ? name : { ...name, local: undefined },
      );
      at = close;
    } else if (is(token, 'as') && next) {
      if (isImport) bindings.wholes.push(next);
      at += 1;
    } else if (is(token, 'type', 'typeof') && at === keyword + 1 && !is(next, ',', 'from'))
      bindings.isTypeOnly = true;
    else if (isImport && token.kind === 'word' && !is(token, 'import', 'export') && at < keyword + 3)
      bindings.fallback = token;
    else if (!is(token, '*', ',')) return undefined;
  }
  return undefined;
}

/** The names of a pattern `{ a, b: c }` that ends at `close`. One with a default value may be absent. */
function destructured(tokens: JsToken[], close: number): ImportedName[] {
  let open = close - 1;
  while (open > 0 && !is(tokens[open], '{', '}')) open -= 1;
  if (!is(tokens[open - 1], ...DECLARES)) return [];
  return listAt(tokens, open).parts.flatMap((part) =>
    part[0]?.kind === 'word' && !part.some((token) => is(token, '='))
      ? [{ exported: part[0], local: part.at(-1), mayBeTested: true }]
      : [],
  );
}

/** What the code takes from the call that spans the tokens `first` to `last`. */
function callBindings(tokens: JsToken[], first: number, last: number): Partial<Bindings> {
  const isAwaited = is(tokens[first - 1], 'await');
  const member = is(tokens[last + 1], '.') ? tokens[last + 2] : undefined;
  if (is(tokens[first], 'import') && (!isAwaited || member))
    return {
      isTypeOnly: is(tokens[first - 1], 'typeof') || (member !== undefined && !is(member, 'then', 'catch')),
    };
  if (member && is(tokens[last + 3], '(')) return { names: [{ exported: member }] };

  const equals = first - (isAwaited ? 2 : 1);
  const goesOn = is(tokens[last + (member ? 3 : 1)], '.', '?.', '(', '[', '||', '??', '&&', '?', 'as');
  if (!is(tokens[equals], '=') || goesOn) return {};
  const target = tokens[equals - 1];
  if (is(target, '}')) return member ? {} : { names: destructured(tokens, equals - 1) };
  if (target?.kind !== 'word' || !is(tokens[equals - 2], ...DECLARES)) return {};
  return member ? { names: [{ exported: member, local: target, mayBeTested: true }] } : { wholes: [target] };
}

/** `require('x')`, `require.resolve('x')`, `import('x')` or `import.meta.resolve('x')` at `first`. */
function readCall(tokens: JsToken[], first: number): (Bindings & { specifier: JsToken }) | undefined {
  let open = first + 1;
  while (is(tokens[open], '.') && is(tokens[open + 1], 'meta', 'resolve')) open += 2;
  const specifier = tokens[open + 1];
  if (!is(tokens[open], '(') || specifier?.kind !== 'string') return undefined;
  const hasOptions = is(tokens[open + 2], ',') && !is(tokens[open + 3], ')');
  // `require.resolve(name, { paths })` looks somewhere else.
  if (!is(tokens[open + 2], ')', ',') || (hasOptions && is(tokens[first], 'require'))) return undefined;
  return {
    ...noBindings(),
    ...(open === first + 1 && !hasOptions && callBindings(tokens, first, open + 2)),
    specifier,
  };
}

function readImport(tokens: JsToken[], at: number): (Bindings & { specifier: JsToken }) | undefined {
  const [token, next] = [tokens[at], tokens[at + 1]];
  if (is(token, 'export')) return readClause(tokens, at);
  if (is(token, 'require') || is(next, '(', '.')) return readCall(tokens, at);
  return next?.kind === 'string' ? { ...noBindings(), specifier: next } : readClause(tokens, at);
}

function opensTryOrCatch(tokens: JsToken[], brace: number): boolean {
  return is(tokens[brace - 1], 'try', 'catch') || is(tokens[brace - 4], 'catch');
}

/** `import('x').catch(…)`, perhaps with `.then(…)` between. */
function isCaught(tokens: JsToken[], keyword: number): boolean {
  for (let open = keyword + 1; is(tokens[open], '(');) {
    const { close } = listAt(tokens, open);
    if (!is(tokens[close + 1], '.')) break;
    if (is(tokens[close + 2], 'catch')) return true;
    open = close + 3;
  }
  return false;
}

export function importsIn(tokens: JsToken[]): JsImport[] {
  const imports: JsImport[] = [];
  /** For each open brace, whether it is inside `try` or `catch`. */
  const braces: boolean[] = [];
  let hasOwnRequire = false;
  tokens.forEach((token, at) => {
    if (token.kind === 'punctuation') {
      if (token.text === '{') braces.push(braces.at(-1) === true || opensTryOrCatch(tokens, at));
      else if (token.text === '}') braces.pop();
    } else if (token.kind === 'word' && KEYWORDS.has(token.text) && !isMember(tokens, at)) {
      hasOwnRequire ||= token.text === 'require' && is(tokens[at - 1], 'function');
      const found = hasOwnRequire && token.text === 'require' ? undefined : readImport(tokens, at);
      if (found) imports.push({ ...found, isGuarded: braces.at(-1) === true || isCaught(tokens, at) });
    }
  });
  return imports;
}

/** The imports of a block that are not relative paths. Most blocks are read only as far as their header. */
export function scanImports({ text, jsx }: CodeBlock): JsImport[] {
  let until = -1;
  for (const { 0: candidate, index } of text.matchAll(CANDIDATE)) until = index + candidate.length;
  const loader = text.includes('createRequire') ? LOADER.exec(text)?.[1] : undefined;
  if (loader) until = text.length;
  if (until < 0) return [];
  const header = text.slice(0, until).replace(RELATIVE_IMPORTS, (run) => ' '.repeat(run.length));
  const tokens = tokenise(header + text.slice(until, until + READ_PAST_END), jsx, until);
  if (loader) for (const token of tokens) if (is(token, loader)) token.text = 'require';
  return importsIn(tokens).filter(({ specifier }) => /^[^./]/.test(specifier.text));
}
