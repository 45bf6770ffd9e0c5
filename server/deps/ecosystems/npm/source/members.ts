import { escapeRegExp } from '../../../../platform/text';
import type { CodeBlock } from './blocks';
import { is, tokenise, type Token } from './tokens';

/** What every object and function has. */
const INHERITED = new Set([
  ...Object.getOwnPropertyNames(Object.prototype),
  'call',
  'apply',
  'bind',
  'default',
]);

/**
 * The calls `local.member(…)` whose member `isKnown` rejects. There are none if `local` is ever used bare, since
 * it may then be shadowed or patched. A member that is also used without a call is being tested for or assigned.
 */
export function unknownCalls(block: CodeBlock, local: Token, isKnown: (member: string) => boolean): Token[] {
  const call = new RegExp(`(?<![\\w$.])${escapeRegExp(local.text)}\\s*\\.\\s*([\\w$]+)\\s*\\(`, 'g');
  const called = new Set(Array.from(block.text.matchAll(call), ({ 1: member = '' }) => member));
  const suspects = new Set([...called].filter((member) => !INHERITED.has(member) && !isKnown(member)));
  if (suspects.size === 0) return [];

  const tokens = tokenise(block.text, block.jsx);
  const calls: Token[] = [];
  for (const [at, token] of tokens.entries()) {
    const isCall = is(tokens[at - 1], '.') && is(tokens[at + 1], '(');
    if (suspects.has(token.text) && !isCall) suspects.delete(token.text);
    if (!is(token, local.text) || token.start === local.start || is(tokens[at - 1], '.', '?.')) continue;
    const member = tokens[at + 2];
    if (!is(tokens[at + 1], '.') || !member) return [];
    calls.push(member);
  }
  return calls.filter((member) => suspects.has(member.text));
}
