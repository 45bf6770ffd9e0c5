import type { PythonStatement, PythonToken } from '../../formats/statements';

const ASSIGNMENT = /^(\*\*|\/\/|<<|>>|[-+*/%&|^@])?=$/;
const SOFT_KEYWORDS = /^(global|nonlocal|del|case)$/;

/** Whether the token is a name on its own, and no part of `a.b`, `a[b]` or `a(b)`'s head. */
function standsAlone(tokens: PythonToken[], index: number): boolean {
  const isHead = /^[.[(]$/.test(tokens[index + 1]?.text ?? '');
  return tokens[index]?.kind === 'name' && tokens[index - 1]?.text !== '.' && !isHead;
}

function namesBetween(tokens: PythonToken[], from: number, to: number): string[] {
  return tokens
    .slice(from, to)
    .flatMap(({ text }, index) => (standsAlone(tokens, from + index) ? [text] : []));
}

/** The names after each `opening` word, up to its `closing` one. */
function namesAfter(tokens: PythonToken[], opening: string, closing: RegExp): string[] {
  return tokens.flatMap(({ text, depth }, from) => {
    if (text !== opening) return [];
    let to = from + 1;
    while (to < tokens.length && !(tokens[to]?.depth === depth && closing.test(tokens[to]?.text ?? '')))
      to += 1;
    return namesBetween(tokens, from + 1, to);
  });
}

/** Where the targets of an assignment end; 0 for any other statement. */
function endOfTargets({ tokens }: PythonStatement): number {
  const annotation = tokens.findIndex(
    ({ text, depth }) => depth === 0 && (text === ':' || text === 'lambda'),
  );
  if (tokens[annotation]?.text === ':') return annotation;
  const before = annotation < 0 ? tokens : tokens.slice(0, annotation);
  return Math.max(
    0,
    before.findLastIndex(({ text, depth }) => depth === 0 && ASSIGNMENT.test(text)),
  );
}

/** The names that a statement binds in the scope around it, imports aside. In doubt a name is included. */
export function boundNames(statement: PythonStatement): string[] {
  const { tokens, keyword } = statement;
  const isDefinition = /^(def|class|type)$/.test(keyword);
  const title = isDefinition ? tokens[tokens.findIndex(({ text }) => text === keyword) + 1] : undefined;
  if (title?.kind === 'name') return [title.text];
  if (SOFT_KEYWORDS.test(keyword)) return namesBetween(tokens, 0, tokens.length);
  return [
    ...namesBetween(tokens, 0, endOfTargets(statement)),
    ...(keyword === 'for' ? namesAfter(tokens, 'for', /^in$/) : []),
    ...(keyword === 'with' || keyword === 'except' ? namesAfter(tokens, 'as', /^,$/) : []),
    ...tokens.filter((_, index) => tokens[index + 1]?.text === ':=').map(({ text }) => text),
  ];
}

/** The names that a function's header binds in its body. */
export function parametersOf({ tokens, keyword }: PythonStatement): string[] {
  if (keyword !== 'def') return [];
  return tokens
    .filter(
      ({ kind, depth }, index) =>
        kind === 'name' && depth === 1 && /^[(,*]$/.test(tokens[index - 1]?.text ?? ''),
    )
    .map(({ text }) => text);
}

/** The names that a statement's lambdas and comprehensions bind. */
export function innerNames({ tokens }: PythonStatement): string[] {
  return [...namesAfter(tokens, 'lambda', /^:$/), ...namesAfter(tokens, 'for', /^in$/)];
}
