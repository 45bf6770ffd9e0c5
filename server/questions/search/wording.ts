import { ownArguments, type CallResult } from './values';
import type { Witness } from './witness';

const LONGEST_QUOTE = 120;
export const JUDGE =
  'The offered test pins what the code does now, and someone must judge whether that is right.';

export function quoted(code: string): string {
  const line = code.replace(/\s*\n\s*/g, ' ');
  return `\`${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line}\``;
}

const VERBS = {
  past: { gives: 'gave', throws: 'threw', leaves: 'left' },
  present: { gives: 'gives', throws: 'throws', leaves: 'leaves' },
  conditional: { gives: 'would give', throws: 'would throw', leaves: 'would leave' },
};
const ORDINALS = ['first', 'second', 'third'];

export function told({ target, input }: Witness, result: CallResult, tense: keyof typeof VERBS): string {
  const { gives, throws, leaves } = VERBS[tense];
  if ('error' in result) return `${throws} ${result.error}`;
  if ('object' in result) return `${gives} an instance of ${result.object}`;
  const [value, { argument }] = [quoted(target.rules.spell(result.value)), result];
  if (argument === undefined) return `${gives} ${value}`;
  const own = ownArguments(input);
  const [name, ordinal] = [own[argument]?.name, ORDINALS[argument]];
  const place = ordinal ? `its ${own.length > 1 ? `${ordinal} ` : ''}argument` : `argument ${argument + 1}`;
  return `${leaves} ${name ? quoted(name) : place} as ${value}`;
}

export const callOf = ({ target, input }: Witness): string =>
  quoted(target.rules.spellCall(target.fn, input));
