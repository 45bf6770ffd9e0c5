import type { Range } from '../../../../formats/positions';

export interface RustToken extends Range {
  /** A raw identifier loses its `r#`, and every literal and lifetime is `"`. */
  text: string;
  isName: boolean;
}

const TOKEN =
  /\s*(?:(\/\/.*)|(\/\*)|[bc]?r(#*)"[^]*?(?:"\3|$)|[bc]?"[^"\\]*(?:\\[^][^"\\]*)*"?|b?'(?:\\.[\w{}]*|[^\\'\n][\udc00-\udfff]?)'|'\w+|\d\w*|(?:r#)?([A-Za-z_\x80-\uffff][\w\x80-\uffff]*)|(::|\S))/y;

function endOfComment(text: string, from: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = from;
  for (let depth = 1, mark; (mark = marks.exec(text));) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return text.length;
}

/** Paths need no more than tokens, and those are found several times faster than a syntax tree. */
export function tokenise(text: string): RustToken[] {
  const tokens: RustToken[] = [];
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(text));) {
    const [, line, block, , name, mark] = match;
    const end = TOKEN.lastIndex;
    if (block) TOKEN.lastIndex = endOfComment(text, end);
    const typed = name ?? mark ?? '"';
    if (!line && !block)
      tokens.push({ text: typed, isName: name !== undefined, start: end - typed.length, end });
  }
  return tokens;
}
