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
const HIDDEN = 0xe000;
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

/** A text that a pattern is likely to match. `turn` picks among its alternatives. */
function sampleOf(pattern: string, turn: number): string {
  let choices = 0;
  const pick = (options: string[]): string =>
    options[(turn + Math.floor(turn / 3) * choices++) % options.length] ?? '';
  // A mark that is meant literally is hidden among the private characters until the end.
  const hide = (mark: string): string => String.fromCharCode(HIDDEN + mark.charCodeAt(0));
  const literal = (item: string): string =>
    item === '\\b'
      ? ''
      : (item.startsWith('\\') ? (CLASS_SAMPLES[item.charAt(1)] ?? item.slice(1)) : item).replace(
          /[!-~]/g,
          hide,
        );
  let text = pattern
    .replace(/\(\?[a-z]+\)/g, '')
    .replace(/\\.|\[(\^?)((?:\\.|[^\]])+)\]/g, (item, negated?: string, members?: string) => {
      if (members === undefined) return literal(item);
      return negated ? 'x' : literal(pick(members.replace(/(\w)-(\w)/g, '$1$2').match(/\\.|./g) ?? []));
    });
  const repeated = (item: string, quantifier = ''): string =>
    item.repeat(
      Math.min(
        9,
        Number(
          /\d+/.exec(quantifier)?.[0] ??
            pick(quantifier.startsWith('+') ? ['1', '2'] : quantifier ? ['1', '0'] : ['1']),
        ),
      ),
    );
  text = text.replace(/([^()])([?*+]|\{[\d,]+\})\??/g, (_, item: string, quantifier: string) =>
    repeated(item, quantifier),
  );
  for (let earlier = ''; earlier !== text;) {
    earlier = text;
    text = text.replace(
      /\((?:\?(?:P?<\w+>|<?[:=!]))?([^()]*)\)([?*+]|\{[\d,]+\})?/,
      (_, inside: string, quantifier?: string) => repeated(pick(inside.split('|')), quantifier),
    );
  }
  return pick(text.split('|'))
    .replace(/[$^]/g, '')
    .replaceAll('.', 'x')
    .replace(/[\ue021-\ue07e]/g, (mark) => String.fromCharCode(mark.charCodeAt(0) - HIDDEN));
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
  const samples = patterns.flatMap((pattern) =>
    Array.from({ length: SAMPLES_OF_A_PATTERN }, (_, turn) => sampleOf(pattern, turn)),
  );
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
