import RandExp from 'randexp';
import { parseJson } from '../../platform/files';
import { givenParametersOf, type NamedFunction } from '../../change/source/functions';
import { literalOf, literalsIn } from '../../change/source/literals';
import { isName } from '../../change/source/names';
import type { Node } from '../../change/source/tree';
import { witnessRulesIn } from '../language';
import type { Dictionary } from './inputs';
import type { CallInput, PlainValue } from './values';

/** How much likelier a constant of the changed lines is than one near them. */
const WEIGHT_OF_CHANGED = 4;
const SAMPLES_OF_A_PATTERN = 12;
/** How often `*` and `+` repeat beyond their minimum. */
const MOST_REPEATS = 1;
const LARGEST_REPEAT_PRODUCT = 100_000;
const LONGEST_WORD = 40;
const CLASS_SAMPLES: Record<string, string> = { d: '7', s: ' ', w: 'a', n: '\n', r: '\r', t: '\t', b: ' ' };
const OPEN_TYPE =
  /^(string|number|boolean|any|unknown|null|undefined|readonly|(Readonly)?Array|Record|str|int|float|bool|bytes|None|Any|object|Optional|Union|[lL]ist|[dD]ict|[tT]uple|[sS]et|Sequence|Iterable|Mapping|typing|t)$/;
const SAMPLES: Record<string, PlainValue> = {
  int: 1,
  number: 1,
  str: 'a',
  string: 'a',
  bool: true,
  boolean: true,
};

const unescaped = (text: string): string =>
  (parseJson(`"${text.replaceAll('"', '\\"')}"`) as string | undefined) ?? text;

/** The words and marks that a pattern looks for. */
function piecesOf(pattern: string): string[] {
  const plain = pattern
    .replace(/\\([dswnrtb])/g, (_, letter: string) => `\0${CLASS_SAMPLES[letter]}\0`)
    .replace(/\{\d*,?\d*\}|\(\?[:=!<P]+/g, '\0');
  return (plain.match(/\\.|\p{L}+|[^\0]/gsu) ?? []).flatMap((piece) =>
    /^[()[\]*+?^$|]$/.test(piece) ? [] : piece.replace(/^\\(?=.)/, ''),
  );
}

/** Texts that a pattern matches. They are the same on every run, and there are none if JavaScript can't read the pattern. */
function samplesOf(pattern: string): string[] {
  // Counted repeats multiply when they are nested, and a long sample is of no use.
  const counts = [...pattern.matchAll(/\{(\d+),?(\d*)\}/g)].map(
    ([, least, most]) => Number(most || least) || 1,
  );
  if (counts.reduce((product, count) => product * count, 1) > LARGEST_REPEAT_PRODUCT) return [];
  try {
    // Inline flags and the names of groups do not change what is sampled, and differ among languages.
    const sampler = new RandExp(pattern.replace(/\(\?[a-z]+\)/g, '').replace(/\(\?P?<\w+>/g, '('));
    sampler.max = MOST_REPEATS;
    let state = 1;
    sampler.randInt = (from, to) => {
      state = (state * 48271) % 0x7fffffff;
      return from + (state % (to - from + 1));
    };
    return Array.from({ length: SAMPLES_OF_A_PATTERN }, () => sampler.gen());
  } catch {
    return [];
  }
}

function constantsIn(tokens: Node[]): Dictionary {
  const values = literalsIn(tokens);
  const texts = values.filter((value) => typeof value === 'string');
  const patterns = [
    ...tokens.filter(({ type }) => type === 'regex').map(({ text }) => text.slice(1, text.lastIndexOf('/'))),
    ...texts.filter((text) => /\\[dsw.]|\[.+\]|\||^\^|\$$|\(\?/.test(text)),
  ];
  const members = tokens.filter(
    (token) => isName(token) && (token.previous?.type === '.' || /shorthand/.test(token.type)),
  );
  const samples = patterns.flatMap(samplesOf);
  const strings = [...texts.map(unescaped), ...patterns.flatMap(piecesOf), ...samples].filter(
    ({ length }) => length <= LONGEST_WORD,
  );
  return {
    numbers: [...new Set(values.filter((value) => typeof value === 'number'))].filter(Number.isFinite),
    strings: [...new Set(strings)],
    keys: [...new Set([...members.map(({ text }) => text), ...texts.filter((text) => /^\w+$/.test(text))])],
    oddities: [
      ...(values.includes(null) || tokens.some(({ text }) => /^\?[?.]$|nil$|null/i.test(text)) ? [null] : []),
      ...(tokens.some(({ text }) => /finite|nan$|inf(inity)?$/i.test(text))
        ? (witnessRulesIn(tokens[0]?.source.rules)?.nonFinite ?? [])
        : []),
    ],
  };
}

/** `changed` are the tokens that differ between the two versions, and `near` those of the functions around them. */
export function dictionaryOf(changed: Node[], near: Node[]): Dictionary {
  const [own, others] = [constantsIn(changed), constantsIn(near)];
  const weighted = <T>(first: T[], second: T[]): T[] => [
    ...Array.from(
      { length: Math.max(WEIGHT_OF_CHANGED, Math.ceil(second.length / (first.length || 1))) },
      () => first,
    ).flat(),
    ...second,
  ];
  return {
    numbers: weighted(own.numbers, others.numbers),
    strings: weighted(own.strings, others.strings),
    keys: weighted(own.keys, others.keys),
    oddities: own.oddities,
  };
}

interface DeclaredParameter {
  name?: string;
  type?: Node;
  fallback?: Node;
}

export function declaredParameters({ node }: NamedFunction): DeclaredParameter[] {
  return givenParametersOf(node).map((each) => ({
    name: each.tokens.find(isName)?.text,
    type: each.child('type'),
    fallback: each.child('value', 'right'),
  }));
}

/** Whether the argument's declared type is more than a plain kind of value. A receiver's are not known. */
export function isRestricted(parameters: DeclaredParameter[], input: CallInput, at: number): boolean {
  const { name, isForReceiver } = input[at] ?? {};
  const place = at - input.filter((each) => each.isForReceiver).length;
  const type = (
    name ? parameters.find((each) => each.name === name) : (parameters[place] ?? parameters.at(-1))
  )?.type;
  return isForReceiver === true || (type?.text.match(/[\w"']+/g) ?? []).some((word) => !OPEN_TYPE.test(word));
}

/** The seed with each optional parameter that it leaves out, so that those are varied too. */
export function withOptional(parameters: DeclaredParameter[], seed: CallInput, byName: boolean): CallInput[] {
  const given = seed.filter(({ name, isForReceiver }) => !name && !isForReceiver).length;
  const left = parameters.slice(given).filter((each) => !seed.some(({ name }) => name === each.name));
  const valueOf = ({ type, fallback }: DeclaredParameter): PlainValue | undefined => {
    const literal = fallback && literalOf(fallback);
    if (literal !== undefined && literal !== null)
      return typeof literal === 'string' ? unescaped(literal) : literal;
    const sample =
      SAMPLES[/\b(int|number|str|string|bool|boolean)\b(?!\[|\])/.exec(type?.text ?? '')?.[1] ?? ''];
    return sample ?? (fallback?.text === '{}' ? { kind: 'map', entries: [] } : literal);
  };
  const inputs: CallInput[] = [];
  for (const parameter of left) {
    const value = valueOf(parameter);
    if (value === undefined && !byName) break;
    if (value !== undefined)
      inputs.push(
        byName ? [...seed, { name: parameter.name, value }] : [...(inputs.at(-1) ?? seed), { value }],
      );
  }
  return inputs;
}
