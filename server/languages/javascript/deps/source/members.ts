import { escapeRegExp } from '../../../../platform/text';
import type { CodeBlock } from './blocks';
import type { ImportedName } from './scan';
import { is, tokenise, type JsToken } from './tokens';

/** What every object and function has. */
const INHERITED = new Set([
  ...Object.getOwnPropertyNames(Object.prototype),
  'call',
  'apply',
  'bind',
  'default',
]);

/**
 * The calls `local.member(…)`, or `local.through.member(…)`, whose member `isKnown` rejects. There are none if `local` is ever used bare, since
 * it may then be shadowed or patched. A member that is also used without a call is being tested for or assigned.
 */
export function unknownCalls(
  block: CodeBlock,
  local: JsToken,
  isKnown: (member: string) => boolean,
  through?: string,
): JsToken[] {
  const owner = escapeRegExp(through ? `${local.text}.${through}` : local.text);
  const call = new RegExp(`(?<![\\w$.])${owner}\\s*\\.\\s*([\\w$]+)\\s*\\(`, 'g');
  const called = new Set(Array.from(block.text.matchAll(call), ({ 1: member = '' }) => member));
  const suspects = new Set([...called].filter((member) => !INHERITED.has(member) && !isKnown(member)));
  if (suspects.size === 0) return [];

  const tokens = tokenise(block.text, block.jsx);
  const calls: JsToken[] = [];
  for (const [at, token] of tokens.entries()) {
    const isCall = is(tokens[at - 1], '.') && is(tokens[at + 1], '(');
    if (suspects.has(token.text) && !isCall) suspects.delete(token.text);
    if (!is(token, local.text) || token.start === local.start || is(tokens[at - 1], '.', '?.')) continue;
    const member = tokens[at + (through ? 4 : 2)];
    if (!is(tokens[at + 1], '.')) return [];
    if (member && (!through || is(tokens[at + 2], through))) calls.push(member);
  }
  return calls.filter((member) => suspects.has(member.text));
}

/** The names that `isKnown` rejects, but for those that the code tests before it relies on them. */
export function unknownNames(
  block: CodeBlock,
  names: ImportedName[],
  isKnown: (name: string) => boolean,
): JsToken[] {
  const isTested = ({ local, mayBeTested }: ImportedName): boolean => {
    const name = escapeRegExp(local?.text ?? '');
    const test = new RegExp(
      `(typeof |!)${name}(?![\\w$.(])|if ?\\(${name}\\)|(?<![\\w$.])${name} ?(\\?|&&|\\|\\||[!=]==)`,
    );
    return mayBeTested === true && test.test(block.text);
  };
  return names
    .filter((name) => !isKnown(name.exported.text) && !isTested(name))
    .map(({ exported }) => exported);
}
