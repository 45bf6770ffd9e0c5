import {
  functionAround,
  functionsIn,
  isFunction,
  parametersOf,
  type NamedFunction,
} from '../source/functions';
import { literalOf } from '../source/literals';
import { bindingsIn } from '../source/names';
import { statementOf } from '../source/statements';
import type { Node, ParsedFile } from '../source/tree';
import { TYPE_DECLARATION } from './anchors';

/** What sort of code a hunk changes. */
export interface HunkRole {
  /** The candidate's outermost function that it adds or lies in. */
  fn?: NamedFunction;
  /** It edits the signature of `fn`. `ignored`: that gained a parameter, and the body is as it was. */
  signature?: 'changed' | 'ignored';
  /** The names to which it gives a single number, string or truth value, where it does nothing else. */
  constants?: string[];
  isTypes?: boolean;
}

export function outermostFunction(token: Node): NamedFunction | undefined {
  const nearest = functionAround(token);
  return nearest && (outermostFunction(nearest.node) ?? nearest);
}

function constantsIn(tokens: Node[]): string[] | undefined {
  const statements = new Set(tokens.filter(({ isNamed }) => isNamed).map(statementOf));
  const names = [...statements].map((statement) => {
    const [binding, ...others] = statement && !statement.above(isFunction) ? bindingsIn(statement) : [];
    return binding && others.length === 0 && literalOf(binding.value) !== undefined ? binding.name : '';
  });
  return names.length > 0 && !names.includes('') ? names : undefined;
}

export function roleOf(
  before: Node[],
  after: Node[],
  base: ParsedFile | undefined,
  source: ParsedFile,
): HunkRole {
  const tokens = after.length > 0 ? after : before;
  const holder = tokens.map(outermostFunction).find(Boolean);
  const counterpart = (file: ParsedFile | undefined): NamedFunction | undefined =>
    file && functionsIn(file).find(({ key }) => key === holder?.key);
  const fn = after.length > 0 ? holder : counterpart(source);
  if (!holder || !fn) {
    const isTypes = after.some((token) => token.above(TYPE_DECLARATION) ?? token.above(/^attribute_item$/));
    return { constants: constantsIn(after), isTypes };
  }
  if (tokens.every((token) => holder.body.holds(token))) return { fn };
  const old = counterpart(base);
  const arity = ({ node }: NamedFunction): number => parametersOf(node)?.named.length ?? 0;
  return { fn, signature: old?.body.code === fn.body.code && arity(fn) > arity(old) ? 'ignored' : 'changed' };
}
