// Plain data, as the probes and the search pass it to each other in JSON.

export type PlainValue =
  | null
  | boolean
  | string
  | number
  /** For a language that tells `1.0` from `1`. */
  | { kind: 'float'; value: number }
  /** A value that is never varied, by its source text: `undefined`, `NaN`, `b'x'`. */
  | { kind: 'code'; text: string }
  | { kind: 'list' | 'tuple' | 'set'; items: PlainValue[] }
  | { kind: 'map'; entries: [PlainValue, PlainValue][] };

export interface CallArgument {
  value: PlainValue;
  /** For one that is passed by name. */
  name?: string;
  /** It goes to the constructor of the method's receiver. */
  isForReceiver?: boolean;
}

export type CallInput = CallArgument[];

/** What one call came to. `isLazy`: the values came from an iterator. */
export type CallResult = { value: PlainValue; isLazy?: boolean } | { error: string };

/** One line of a probe's log. `target` counts the functions under search. */
export type SearchRecord =
  | { target: number; seed: CallInput; module?: string }
  /** Without a result, the call tried an effect, took too long or gave something that is no plain data. */
  | { target: number; at: number; result?: CallResult; isUnstable?: boolean; path?: string };

export interface SearchSettings {
  /** For each target. Without them, the probe records the calls that the tests make. */
  inputs?: CallInput[][];
  /** Milliseconds for each target. */
  timeLimit: number;
}

const ROUNDING = 1e-9;

export const numberOf = (value: PlainValue): number | undefined =>
  typeof value === 'number'
    ? value
    : typeof value === 'object' && value?.kind === 'float'
      ? value.value
      : undefined;

/** The order of a map or a set, and the rounding of a fraction, are no difference. */
export function areEqual(one: PlainValue, other: PlainValue): boolean {
  const [a, b] = [numberOf(one), numberOf(other)];
  if (a !== undefined && b !== undefined)
    return (
      a === b ||
      (!(Number.isInteger(a) && Number.isInteger(b)) &&
        Math.abs(a - b) <= ROUNDING * Math.max(1, Math.abs(a)))
    );
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return one === other;
  if (one.kind !== other.kind) return false;
  if ('entries' in one && 'entries' in other)
    return (
      one.entries.length === other.entries.length &&
      one.entries.every(([key, value]) =>
        other.entries.some((each) => areEqual(key, each[0]) && areEqual(value, each[1])),
      )
    );
  if (!('items' in one && 'items' in other)) return JSON.stringify(one) === JSON.stringify(other);
  return (
    one.items.length === other.items.length &&
    one.items.every((item, at) => areEqual(item, other.items[at] ?? null))
  );
}

/** How much there is to read. */
function sizeOf(value: PlainValue): number {
  const number = numberOf(value);
  if (number !== undefined) return String(number).length + Math.abs(number) / (1 + Math.abs(number));
  if (typeof value === 'string') return 1 + value.length + (value.match(/[^ -~]/g)?.length ?? 0);
  if (typeof value !== 'object' || !value || value.kind === 'float' || value.kind === 'code') return 2;
  const parts = 'items' in value ? value.items : value.entries.flat();
  return parts.reduce<number>((sum, part) => sum + 1 + sizeOf(part), 2);
}

export const sizeOfInput = (input: CallInput): number =>
  input.reduce((sum, { value }) => sum + 2 + sizeOf(value), 0);
