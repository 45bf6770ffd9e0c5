import type { NamedFunction } from '../source/functions';
import { isBlock, statementsOf } from '../source/statements';

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** Makes the function do nothing. The body stays behind an early return, so that no import or variable falls unused. */
export function emptyingOf({ node, body }: NamedFunction): TextEdit | undefined {
  const { source } = node;
  const { rules } = source;
  if (!isBlock(body))
    return rules.emptyValue && { start: body.start, end: body.end, text: rules.emptyValue(node) };
  const first = statementsOf(body).find(
    ({ text }) => !/^(super|this) ?\(|^['"]use \w+['"]$|^(pass|\.\.\.)$/.test(text),
  );
  if (!first) return undefined;
  const indentation = source.text.slice(source.startOfLine(first.span.line), first.start);
  const separator = !rules.hasSignificantIndentation
    ? ' '
    : indentation.trim() === ''
      ? `\n${indentation}`
      : '; ';
  return { start: first.start, end: first.start, text: rules.earlyReturn(node) + separator };
}
