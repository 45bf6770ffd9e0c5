import { didYouMean, intendedMembers } from '../../../../deps/judge/near-names';
import { problem, type Problem } from '../../../../deps/reference';
import type { JsToken } from '../source/tokens';
import type { Range } from '../../../../formats/positions';

export function rangeOf({ start, text }: JsToken, length = text.length): Range {
  return { start, end: start + length };
}

/** `owner` is how the message names the module. */
export function missingSymbol(name: JsToken, owner: string, known: Iterable<string>): Problem {
  const suggestions = intendedMembers(name.text, known);
  const message = `${owner} has no export "${name.text}".${didYouMean(suggestions)}`;
  return problem(rangeOf(name), 'missing-symbol', name.text, message, { suggestions });
}
