// Varies the arguments that tests gave, within their types.
import { numberOf, sizeOfInput, type CallInput, type PlainValue } from './values';

/** The constants of the code under search. Those of the changed lines stand in it several times. */
export interface Dictionary {
  numbers: number[];
  strings: string[];
  /** Names that may be keys of a record. */
  keys: string[];
  /** Missing and infinite values, where the changed lines speak of them. */
  oddities: PlainValue[];
}

export interface VariedInput {
  input: CallInput;
  /** It keeps to the shapes and the declared types of what the tests gave, so a caller could give it too. */
  isTyped: boolean;
}

const EDGE_NUMBERS = [0, 1, -1, 2, 3, 10, 100, 255, 256, 999, 1000, 1024, 999_999, 1_000_000];
const EDGE_FRACTIONS = [0.5, 0.1, 1.5, 0.999, 0.001, -0.5, 999.96, 1234.56789];
const EDGE_TEXTS = [
  ...' \n\t-_./,:;=%#?&\\"\'()[]+*@$0159aAzZé',
  '  ',
  '\r\n',
  '..',
  '//',
  '😀',
  'a b',
  'Ab',
];
const EDGE_WORDS = [
  '0x1',
  '1e3',
  '1.5',
  '-1',
  '007',
  'null',
  'true',
  '__proto__',
  'constructor',
  '%20',
  '%zz',
  '../',
  'ß',
  'İ',
];
const LARGEST_INPUT = 600;

/** The same numbers for every run of the search (Park and Miller's generator). */
class Dice {
  private state = 20_240_229;

  below(limit: number): number {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return Math.floor((this.state / 2_147_483_647) * limit);
  }

  pick<T>(items: T[]): T {
    return items[this.below(items.length)] as T;
  }
}

const keyOf = (input: CallInput): string => JSON.stringify(input);
const stringsIn = (value: PlainValue): string[] => {
  if (typeof value !== 'object' || !value) return typeof value === 'string' ? [value] : [];
  return ('items' in value ? value.items : 'entries' in value ? value.entries.flat() : []).flatMap(stringsIn);
};

export class InputGenerator {
  private readonly dice = new Dice();
  private readonly tried = new Set<string>();
  private readonly seedStrings: string[];
  private isTyped = true;

  constructor(
    private readonly seeds: CallInput[],
    private readonly dictionary: Dictionary,
    /** Whether the declared type of an argument may admit only some values of its kind, as a union of literals does. */
    private readonly isRestricted: (input: CallInput, at: number) => boolean,
  ) {
    this.seedStrings = seeds.flatMap((seed) => seed.flatMap(({ value }) => stringsIn(value))).slice(0, 500);
  }

  /** The parents themselves, and new inputs near them. None comes twice. */
  vary(parents: VariedInput[], count: number): VariedInput[] {
    const isNew = ({ input }: VariedInput): boolean =>
      sizeOfInput(input) <= LARGEST_INPUT && this.tried.size < this.tried.add(keyOf(input)).size;
    const bySize = parents.toSorted((a, b) => sizeOfInput(a.input) - sizeOfInput(b.input));
    const inputs = bySize.filter(isNew);
    for (let tries = 0; inputs.length < count && tries < 4 * count && parents.length > 0; tries += 1) {
      const parent = this.dice.pick(bySize.slice(0, 1 + this.dice.below(2 * bySize.length)));
      this.isTyped = parent.isTyped;
      let { input } = parent;
      for (let steps = this.dice.pick([1, 1, 1, 2, 2, 3, 4]); steps > 0; steps -= 1) input = this.step(input);
      const varied = { input, isTyped: this.isTyped };
      if (isNew(varied)) inputs.push(varied);
    }
    return inputs;
  }

  /** The input itself, and smaller ones that may show the same. */
  shrink(parent: VariedInput, count: number): VariedInput[] {
    const smaller = new Map([[keyOf(parent.input), parent]]);
    for (let tries = 0; smaller.size < count && tries < 4 * count && parent.input.length > 0; tries += 1) {
      let { input } = parent;
      for (let steps = 1 + this.dice.below(6); steps > 0; steps -= 1) {
        const at = this.dice.below(input.length);
        if (parent.isTyped && this.isRestricted(input, at)) continue;
        input = input.map((each, place) =>
          place === at ? { ...each, value: this.reduced(each.value, parent.isTyped) } : each,
        );
      }
      smaller.set(keyOf(input), { input, isTyped: parent.isTyped });
    }
    return [...smaller.values()];
  }

  private step(input: CallInput): CallInput {
    const at = this.dice.below(input.length);
    const argument = input[at];
    if (!argument) return input;
    const other = this.dice.pick(this.seeds)[at];
    if (
      other &&
      other.name === argument.name &&
      other.isForReceiver === argument.isForReceiver &&
      this.dice.below(6) === 0
    )
      return input.with(at, other);
    if (this.isRestricted(input, at)) this.isTyped = false;
    return input.with(at, { ...argument, value: this.varied(argument.value) });
  }

  private varied(value: PlainValue): PlainValue {
    const { oddities } = this.dictionary;
    if (oddities.length > 0 && this.dice.below(20) === 0) return this.untyped(this.dice.pick(oddities));
    if (typeof value === 'boolean') return !value;
    if (typeof value === 'string') return this.variedText(value);
    if (typeof value === 'number') {
      // Where the tests gave a whole number, a fraction may be outside what the function is for.
      const mayBeFraction = !Number.isInteger(value) || (this.dice.below(8) === 0 && this.untyped(true));
      return this.variedNumber(value, mayBeFraction);
    }
    if (value === null || value.kind === 'code')
      return this.dice.below(3) > 0 ? value : this.untyped(this.anyValue());
    if (value.kind === 'float') return { kind: 'float', value: this.variedNumber(value.value, true) };
    if (value.kind === 'map') return { kind: 'map', entries: this.variedEntries(value.entries) };
    return { kind: value.kind, items: this.variedItems(value.items, value.kind === 'tuple') };
  }

  private untyped<T>(value: T): T {
    this.isTyped = false;
    return value;
  }

  private anyValue(): PlainValue {
    return this.dice.pick<PlainValue>([true, true, false, this.variedNumber(1, false), this.word(), '']);
  }

  private word(): string {
    const { strings } = this.dictionary;
    return this.dice.pick(
      strings.length > 0 && this.dice.below(2) === 0
        ? strings
        : this.dice.below(5) > 0
          ? EDGE_TEXTS
          : EDGE_WORDS,
    );
  }

  private variedNumber(number: number, mayBeFraction: boolean): number {
    const { dice, dictionary } = this;
    const known = dice.pick(dictionary.numbers.length > 0 ? dictionary.numbers : EDGE_NUMBERS);
    const near = [number + 1, number - 1, -number, number * 2, number * 10, number / 2, dice.below(70)];
    const choices = [[known, known, known + 1, known - 1, -known], EDGE_NUMBERS, near];
    const fractions = [dice.pick(EDGE_FRACTIONS), known - 0.01, number + 0.5];
    const chosen = dice.pick(dice.pick(mayBeFraction ? [...choices, fractions] : choices));
    const plain = (mayBeFraction ? Number(chosen.toPrecision(12)) : Math.trunc(chosen)) || 0;
    return Math.abs(plain) <= Number.MAX_SAFE_INTEGER ? plain : number;
  }

  private variedText(text: string): string {
    const { dice } = this;
    const letters = [...text];
    const from = dice.below(letters.length + 1);
    const to = from + dice.below(Math.min(8, letters.length - from) + 1);
    const [head, middle, tail] = [letters.slice(0, from), letters.slice(from, to), letters.slice(to)].map(
      (part) => part.join(''),
    );
    const parts = text.split(/([^\p{L}\p{N}]+)/u);
    return dice.pick([
      () => this.word(),
      () => this.word() + text,
      () => text + this.word(),
      () => `${head}${this.word()}${middle}${tail}`,
      () => `${head}${this.word()}${tail}`,
      () => parts.with(dice.below(parts.length), this.word()).join(''),
      () => `${head}${tail}`,
      () => dice.pick(['', `${head}`, `${tail}`]),
      () => `${head}${middle}${middle}${tail}`,
      () => text + dice.pick(['', parts[1] ?? ' ']) + dice.pick([text, ...this.seedStrings.slice(0, 20)]),
      () => dice.pick([text.toUpperCase(), text.toLowerCase(), `${head}${middle?.toUpperCase()}${tail}`]),
      () =>
        text.replace(/\d+/g, (digits) =>
          dice.below(2) ? digits : String(this.variedNumber(Number(digits.slice(0, 9)), false)),
        ),
      () =>
        dice.below(2)
          ? `${head}${dice.pick(this.seedStrings) ?? ''}`
          : ((mark) => mark + text + mark)(this.word()),
    ])();
  }

  private variedItems(items: PlainValue[], isFixed: boolean): PlainValue[] {
    const { dice } = this;
    const at = dice.below(items.length);
    const item = items[at];
    if (item === undefined) return isFixed ? items : this.untyped([this.anyValue()]);
    if (isFixed || dice.below(2) === 0) return items.with(at, this.varied(item));
    // A list of mixed kinds is a record, whose shape its callers keep.
    if (new Set(items.map((each) => typeof each)).size > 1) this.isTyped = false;
    return dice.pick([
      () => [],
      () => [item],
      () => items.toSpliced(at, 1),
      () => items.toSpliced(at, 0, item),
      () => items.toSpliced(dice.below(items.length + 1), 0, this.varied(item)),
      () => [...items, this.varied(item), this.varied(item)],
      () => items.toReversed(),
    ])();
  }

  private variedEntries(entries: [PlainValue, PlainValue][]): [PlainValue, PlainValue][] {
    const { dice, dictionary } = this;
    const at = dice.below(entries.length);
    const entry = entries[at];
    if (entry && dice.below(2) === 0) return entries.with(at, [entry[0], this.varied(entry[1])]);
    this.isTyped = false;
    if (entry && dice.below(4) === 0) return entries.toSpliced(at, 1);
    const renamed = entry && dice.below(3) === 0 ? this.varied(entry[0]) : undefined;
    if (entry && typeof renamed === 'string' && !entries.some(([other]) => other === renamed))
      return entries.with(at, [renamed, entry[1]]);
    const key = dictionary.keys.length > 0 && dice.below(4) > 0 ? dice.pick(dictionary.keys) : this.word();
    const value = entry && dice.below(2) === 0 ? entry[1] : this.anyValue();
    return [...entries.filter(([other]) => other !== key), [key, value]];
  }

  private reduced(value: PlainValue, keepsKeys: boolean): PlainValue {
    const { dice } = this;
    const cut = <T>(items: T[]): T[] =>
      items.toSpliced(dice.below(items.length), 1 + dice.below(1 + items.length / 2));
    const number = numberOf(value);
    if (number !== undefined) {
      const smaller =
        dice.pick([0, 1, Math.trunc(number / 10), Math.trunc(number / 2), Math.trunc(number)]) || 0;
      return typeof value === 'number' ? smaller : { kind: 'float', value: smaller };
    }
    if (typeof value === 'string') return cut([...value]).join('');
    if (typeof value !== 'object' || !value) return value;
    if ('items' in value) {
      const at = dice.below(value.items.length);
      const inner = value.items.map((item, place) => (place === at ? this.reduced(item, keepsKeys) : item));
      return { ...value, items: value.kind === 'tuple' || dice.below(2) === 0 ? inner : cut(value.items) };
    }
    if (!('entries' in value)) return value;
    const at = dice.below(value.entries.length);
    const inner = value.entries.map(([key, item], place): [PlainValue, PlainValue] => [
      key,
      place === at ? this.reduced(item, keepsKeys) : item,
    ]);
    return { ...value, entries: keepsKeys || dice.below(2) === 0 ? inner : cut(value.entries) };
  }
}
