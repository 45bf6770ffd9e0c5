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

export const ownArguments = (input: CallInput): CallInput => input.filter((each) => !each.isForReceiver);

/** The input with one of the function's own arguments in a variable, and that variable's value. */
export function withVariable(input: CallInput, argument: number, name: string): [CallInput, PlainValue] {
  const held = ownArguments(input)[argument];
  const variable: PlainValue = { kind: 'code', text: name };
  return [input.map((each) => (each === held ? { ...each, value: variable } : each)), held?.value ?? null];
}

/** What a test can pin. */
export type PlainResult =
  | {
      value: PlainValue;
      /** The values came from an iterator. */
      isLazy?: boolean;
      /** The value is not returned, but is left in this one of the function's own arguments. */
      argument?: number;
    }
  | { error: string };

/** What one call came to. Of an `object` that is no plain data, only the name of its class is known. */
export type CallResult = PlainResult | { object: string };

/** A call that a probe has made. `target` counts the functions under search, and `at` their inputs. */
export interface CallRecord {
  target: number;
  at: number;
  /** Absent if the call tried an effect, took too long or gave more than can be written down. */
  result?: CallResult;
  /** Those of its own arguments that it has changed, by their places. `null` for one that is no longer plain data. */
  altered?: Record<number, PlainValue>;
  /** A digest of the plain data in its arguments and its receiver afterwards. */
  leaves?: string;
  isUnstable?: boolean;
  path?: string;
}

/** One line of a probe's log. */
export type SearchRecord = CallRecord | { target: number; seed: CallInput; module?: string };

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
