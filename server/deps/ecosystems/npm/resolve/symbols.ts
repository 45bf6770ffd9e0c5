import { nearNames } from '../../../judge/near-names';
import { problem, type Problem, type Range } from '../../../reference';
import type { Token } from '../source/tokens';

export function rangeOf({ start, text }: Token, length = text.length): Range {
  return { start, end: start + length };
}

/** A sentence that offers the first suggestion, with a space before it; empty without one. */
export function didYouMean([first]: string[]): string {
  return first ? ` Did you mean "${first}"?` : '';
}

/** `owner` is how the message names the module. */
export function missingSymbol(name: Token, owner: string, known: Iterable<string>): Problem {
  const suggestions = nearNames(name.text, known);
  const message = `${owner} has no export "${name.text}".${didYouMean(suggestions)}`;
  return problem(rangeOf(name), 'missing-symbol', name.text, message, { suggestions });
}
