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
  /** The outermost function of the candidate that the hunk adds or edits. */
  fn?: NamedFunction;
  /** Set if it edits the signature of `fn`. It is `ignored` if a parameter was added and the body is unchanged. */
  signature?: 'changed' | 'ignored';
  /** The names of the constants that it sets, if all that it does is set top-level names to literals. */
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
