import { ownArguments, type CallResult } from './values';
import type { Witness } from './witness';

const LONGEST_QUOTE = 120;
export const JUDGE =
  'The offered test pins what the code does now, and someone must judge whether that is right.';

/** Code on one line. Beside an `other` text, the part that is shown holds the place where the two first differ. */
export function quoted(code: string, other = code): string {
  const [line = '', otherLine = ''] = [code, other].map((text) => text.trim().replace(/\s*\n\s*/g, ' '));
  const differsAt =
    line === otherLine ? 0 : [...`${line}\n`].findIndex((letter, at) => letter !== otherLine[at]);
  const start = Math.max(0, differsAt - LONGEST_QUOTE + 30);
  const end = start + LONGEST_QUOTE;
  return `\`${start > 0 ? '…' : ''}${line.slice(start, end)}${line.length > end ? '…' : ''}\``;
}

const VERBS = {
  past: { gives: 'gave', throws: 'threw', leaves: 'left' },
  present: { gives: 'gives', throws: 'throws', leaves: 'leaves' },
  conditional: { gives: 'would give', throws: 'would throw', leaves: 'would leave' },
};
const ORDINALS = ['first', 'second', 'third'];

export function told(witness: Witness, result: CallResult, tense: keyof typeof VERBS): string {
  const { target, input } = witness;
  const { gives, throws, leaves } = VERBS[tense];
  if ('error' in result) return `${throws} ${result.error}`;
  if ('object' in result) return `${gives} an instance of ${result.object}`;
  const other = result === witness.before ? witness.result : witness.before;
  const otherCode = 'value' in other ? target.rules.spell(other.value) : undefined;
  const [value, { argument }] = [quoted(target.rules.spell(result.value), otherCode), result];
  if (argument === undefined) return `${gives} ${value}`;
  const own = ownArguments(input);
  const [name, ordinal] = [own[argument]?.name, ORDINALS[argument]];
  const place = ordinal ? `its ${own.length > 1 ? `${ordinal} ` : ''}argument` : `argument ${argument + 1}`;
  return `${leaves} ${name ? quoted(name) : place} as ${value}`;
}

export const callOf = ({ target, input }: Witness): string =>
  quoted(target.rules.spellCall(target.fn, input));
