import type { Range } from '../../../formats/positions';

export interface PythonToken extends Range {
  kind: 'name' | 'string' | 'other';
  text: string;
  /** How many brackets are open around it. A bracket counts as outside itself. */
  depth: number;
}

/** A simple statement, or the header of a compound one without its colon. */
export interface PythonStatement {
  tokens: PythonToken[];
  /** The first word, after any `async`. */
  keyword: string;
  indent: number;
  parent?: PythonStatement;
  previous?: PythonStatement;
  next?: PythonStatement;
  body: PythonStatement[];
}

const TOKEN =
  /[ \t\f]*(?:(\r\n?|\n)|(#[^\r\n]*|\\(?:\r\n?|\n))|([rRbBuUfFtT]{0,2})("""|'''|"|')|([A-Za-z_\x80-\uffff][\w\x80-\uffff]*)|(\d[\w.]*|->|(?:\*\*|\/\/|<<|>>|[-+*/%&|^@<>=!:])=|[^ \t\f]))/y;
const COMPOUND = /^(if|elif|else|for|while|try|except|finally|with|def|class|case)$/;
/** No bracket can hold these, so one that is open here was left so by half-typed code. */
const NEW_STATEMENT = /[ \t]*(?:(?:import|def|class|return|try|while|with)\b|from +[\w.]+ +import\b)/y;
/** A notebook's `%magic` or `!command`, which may stand after `name =`. */
const SHELL_ESCAPE = /[ \t]*(?:\w+ *= *)?[%!](?:\\\r?\n|[^\r\n])*/y;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** The offset after a string whose content begins at `from`. An f-string's fields may hold its own quote. */
function endOfString(text: string, from: number, quote: string, hasFields: boolean): number {
  let fields = 0;
  for (let at = from; at < text.length; at += 1) {
    const char = text[at];
    if (char === '\\') at += text.startsWith('\r\n', at + 1) ? 2 : Number(!/[{}]/.test(text[at + 1] ?? ''));
    else if (quote.length === 1 && (char === '\n' || char === '\r'))
      return fields > 0 ? endOfString(text, from, quote, false) : at;
    else if (fields === 0 && char === quote[0] && text.startsWith(quote, at)) return at + quote.length;
    else if (!hasFields) continue;
    else if (char === '{' && fields === 0 && text[at + 1] === '{') at += 1;
    else if (char === '{') fields += 1;
    else if (char === '}' && fields > 0) fields -= 1;
    else if (fields > 0 && (char === '"' || char === "'")) at = endOfString(text, at + 1, char, false) - 1;
  }
  return fields > 0 ? endOfString(text, from, quote, false) : text.length;
}

/** Hands each logical line to `take`, with its indentation. */
function readLines(text: string, take: (tokens: PythonToken[], indent: number) => void): void {
  let tokens: PythonToken[] = [];
  let [offset, lineStart, indent, depth] = [matchAt(SHELL_ESCAPE, text, 0)?.[0].length ?? 0, 0, 0, 0];
  for (let match; (match = matchAt(TOKEN, text, offset));) {
    const [whole, newline, skipped, prefix = '', quote, name, other] = match;
    offset += whole.length;
    if (newline && (depth === 0 || matchAt(NEW_STATEMENT, text, offset))) {
      take(tokens, indent);
      [tokens, lineStart, depth] = [[], offset, 0];
      offset += matchAt(SHELL_ESCAPE, text, offset)?.[0].length ?? 0;
    }
    if (newline || skipped) continue;
    const start = offset - (name ?? other ?? prefix + quote).length;
    if (tokens.length === 0) indent = start - lineStart;
    if (quote) offset = endOfString(text, offset, quote, /[ft]/i.test(prefix));
    if (other === ')' || other === ']' || other === '}') depth = Math.max(0, depth - 1);
    const kind = quote ? 'string' : name ? 'name' : 'other';
    tokens.push({ kind, text: name ?? other ?? text.slice(start, offset), start, end: offset, depth });
    if (other === '(' || other === '[' || other === '{') depth += 1;
  }
  take(tokens, indent);
}

/**
 * Every statement in the order of the text, linked into a tree by indentation. Imports need no more, and
 * this reads Python 2, notebook cells and half-typed code alike, several times faster than a full parser.
 */
export function readStatements(text: string): PythonStatement[] {
  const all: PythonStatement[] = [];
  let lastAtTop: PythonStatement | undefined;
  const add = (tokens: PythonToken[], indent: number): void => {
    if (tokens.length === 0) return;
    let parent = all.at(-1);
    while (parent && parent.indent >= indent) parent = parent.parent;
    const keyword = tokens[tokens[0]?.text === 'async' ? 1 : 0]?.text ?? '';
    const previous = parent ? parent.body.at(-1) : lastAtTop;
    const statement: PythonStatement = { tokens, keyword, indent, parent, previous, body: [] };
    if (previous) previous.next = statement;
    if (parent) parent.body.push(statement);
    else lastAtTop = statement;
    all.push(statement);
  };
  readLines(text, (tokens, indent) => {
    let isHeader = COMPOUND.test(tokens[tokens[0]?.text === 'async' ? 1 : 0]?.text ?? '');
    let from = 0;
    tokens.forEach(({ text: mark, depth }, index) => {
      if (depth > 0 || !(mark === ';' || (mark === ':' && isHeader))) return;
      add(tokens.slice(from, index), indent);
      from = index + 1;
      if (isHeader) [isHeader, indent] = [false, indent + 0.5];
    });
    add(from === 0 ? tokens : tokens.slice(from), indent);
  });
  return all;
}

/** The function or class whose body holds the statement; nothing at a module's top level. */
export function scopeOf(statement: PythonStatement): PythonStatement | undefined {
  let scope = statement.parent;
  while (scope && scope.keyword !== 'def' && scope.keyword !== 'class') scope = scope.parent;
  return scope;
}

/** The statement's code without comments, spaced only between words. */
export function codeOf({ tokens }: PythonStatement): string {
  const isWordAt = (index: number): boolean => tokens[index]?.kind === 'name';
  return tokens
    .map(({ text }, index) => (isWordAt(index) && isWordAt(index - 1) ? ` ${text}` : text))
    .join('');
}

/** A string literal's content as typed, and where it begins. */
export function contentOf({ text, start }: PythonToken): { text: string; start: number } {
  const [opening = '', quote = ''] = /^\w*("""|'''|"|')/.exec(text) ?? [];
  return { text: text.slice(opening.length, -quote.length), start: start + opening.length };
}

/** The name that a `def` or a `class` defines. */
export function titleOf({ tokens, keyword }: PythonStatement): string {
  return tokens[tokens.findIndex(({ text }) => text === keyword) + 1]?.text ?? '';
}

/** The parts between the commas that are as deep as the first token. */
export function splitAtCommas(tokens: PythonToken[]): PythonToken[][] {
  const parts: PythonToken[][] = [[]];
  for (const token of tokens) {
    if (token.text === ',' && token.depth === tokens[0]?.depth) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}
