import jsTokens from 'js-tokens';
import type { TextRange } from '../../../../formats/positions';

/** A string's text and range are without its quotes. */
export interface JsToken extends TextRange {
  /** `other` is all that can't be part of an import: numbers, JSX, templates with holes, unfinished strings. */
  kind: 'word' | 'string' | 'punctuation' | 'pattern' | 'other';
}

const KINDS = new Map<string, JsToken['kind'] | 'blank'>(
  Object.entries({
    IdentifierName: 'word',
    StringLiteral: 'string',
    NoSubstitutionTemplate: 'string',
    Punctuator: 'punctuation',
    RegularExpressionLiteral: 'pattern',
    WhiteSpace: 'blank',
    LineTerminatorSequence: 'blank',
    MultiLineComment: 'blank',
    SingleLineComment: 'blank',
    HashbangComment: 'blank',
  } as const),
);
/** The `<` of `<T,>`, `<T extends U>` and `<T>(value: T)`, which the tokeniser would take for the start of JSX. */
const TYPE_PARAMETERS = /<(?=\s*(?:const )?[A-Z]\w*(?:\s*,| extends | = |>\(\s*(?:\w+\??:|\)|\.\.\.)))/g;
/** Enough to see what follows the last specifier, such as `).member` or `).then(…).catch`. */
const TOKENS_PAST_END = 4;
const TOKENS_PAST_THEN = 200;

/** The tokens of JavaScript or TypeScript, however broken, without comments. Reading stops just after `until`. */
export function tokenise(text: string, jsx: boolean, until = text.length): JsToken[] {
  const tokens: JsToken[] = [];
  let start = 0;
  let spare = TOKENS_PAST_END;
  try {
    for (const token of jsTokens(jsx ? text.replace(TYPE_PARAMETERS, ' ') : text, { jsx })) {
      const kind = KINDS.get(token.type) ?? 'other';
      const end = start + token.value.length;
      if (kind === 'string') {
        const isClosed = 'closed' in token && token.closed;
        tokens.push({
          kind: isClosed ? kind : 'other',
          text: token.value.slice(1, -1),
          start: start + 1,
          end: end - 1,
        });
      } else if (kind !== 'blank') tokens.push({ kind, text: token.value, start, end });
      if (start > until && token.value === 'then') spare = TOKENS_PAST_THEN;
      if (kind !== 'blank' && start > until && (spare -= 1) === 0) break;
      start = end;
    }
  } catch {
    // A single literal of megabytes overflows the regular expression engine. What came before it stands.
  }
  return tokens;
}

/** Whether the token is one of these words or punctuators, and not a string that spells one. */
export function is(token: JsToken | undefined, ...texts: string[]): boolean {
  return (
    token !== undefined &&
    (token.kind === 'word' || token.kind === 'punctuation') &&
    texts.includes(token.text)
  );
}

/** How a token changes the depth of brackets. */
export function depthChange(token: JsToken): number {
  return is(token, '(', '[', '{') ? 1 : is(token, ')', ']', '}') ? -1 : 0;
}

/** The comma-separated parts between the bracket at `open` and its partner, without what is nested in them. */
export function listAt(tokens: JsToken[], open: number): { parts: JsToken[][]; close: number } {
  const parts: JsToken[][] = [[]];
  let close = open + 1;
  for (let depth = 0, token; (token = tokens[close]); close += 1) {
    if (depth === 0 && is(token, ',')) parts.push([]);
    else if (depth === 0 && depthChange(token) < 0) break;
    else if (depth === 0) parts.at(-1)?.push(token);
    depth += depthChange(token);
  }
  return { parts: parts.filter((part) => part.length > 0), close };
}
