import { functionAround, parametersOf } from './source/functions';
import { literalOf } from './source/literals';
import { IMPORT, isDeclaration, isName } from './source/names';
import type { SourceParser } from './source/parser';
import { isCall } from './source/statements';
import type { Node } from './source/tree';
import type { Change } from './tree';

/** A name by which a caller can ask for something: a function, a parameter, an option, a flag or a route. */
function offeredName(token: Node): string | undefined {
  const value = literalOf(token);
  if (typeof value === 'string') {
    const isKey =
      token.field === 'key' ||
      token.field === 'subscript' ||
      /\.get$/.test(token.parent?.previous?.text ?? '');
    return isKey || /^(--?|\/)[a-z][\w/-]*$/i.test(value) ? value : undefined;
  }
  if (!isName(token) || token.above(IMPORT)) return undefined;
  const holder = functionAround(token);
  const isParameter = holder && parametersOf(holder.node)?.holds(token);
  const isOption =
    token.previous?.type === '.' &&
    !token.above(isCall)?.child('function')?.holds(token) &&
    !isCall(token.parent ?? token);
  const isLocal = holder && !holder.nameNode.holds(token) && !isParameter && !/shorthand/.test(token.type);
  return (isOption && token.text !== 'length') ||
    token.field === 'key' ||
    (!isLocal && (isDeclaration(token) || isParameter))
    ? token.text
    : undefined;
}

const wordOf = (token: Node): string => String(literalOf(token) ?? token.text);

/** The public names in the base's production code that appear nowhere in the candidate's. */
export async function removedNames(
  parser: SourceParser,
  { base, candidate, production }: Omit<Change, 'root'>,
): Promise<Set<string>> {
  const [offered, kept] = [new Set<string>(), new Set<string>()];
  for (const file of production) {
    for (const token of (await parser.parse(file, await base.read(file)))?.root.tokens ?? [])
      offered.add(offeredName(token) ?? '');
    for (const token of (await parser.parse(file, await candidate.read(file)))?.root.tokens ?? [])
      kept.add(wordOf(token));
  }
  return new Set([...offered].filter((name) => name.length > 1 && !kept.has(name)));
}

/** Whether this code uses one of these names, other than as a variable that it declares itself. */
export function usesAny(nodes: Node[], names: Set<string>): boolean {
  const tokens = nodes.filter(({ children }) => children.length === 0);
  const own = new Set(
    tokens
      .filter((token) => isName(token) && isDeclaration(token) && !/shorthand/.test(token.type))
      .map(({ text }) => text),
  );
  return tokens.some((token) => names.has(wordOf(token)) && !own.has(token.text));
}
