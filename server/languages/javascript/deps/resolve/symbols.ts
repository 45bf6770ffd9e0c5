import { lacking } from '../../../../deps/lacking';
import type { Problem } from '../../../../deps/reference';
import type { JsToken } from '../source/tokens';
import type { Range } from '../../../../formats/positions';

export function rangeOf({ start, text }: JsToken, length = text.length): Range {
  return { start, end: start + length };
}

/** `owner` is how the message names the module, and `home` is a sentence on the module that does have the name. */
export function missingSymbol(name: JsToken, owner: string, known: Iterable<string>, home = ''): Problem {
  const message = `${owner} has no export "${name.text}".${home}`;
  return lacking({
    ...rangeOf(name),
    kind: 'missing-symbol',
    name: name.text,
    typed: name.text,
    message,
    known: home ? [] : known,
  });
}
