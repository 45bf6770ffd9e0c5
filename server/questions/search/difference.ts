// What counts as a difference between the calls of two versions with one input.
import { areEqual, ownArguments, type CallInput, type CallRecord, type CallResult } from './values';

/** An error that a call raises for an input outside what the function is for. */
export const isAccident = (result: CallResult): boolean =>
  'error' in result &&
  /^(TypeError|AttributeError|RecursionError|MemoryError|OverflowError)$/.test(result.error);

/** The wording of an error is no difference. */
function differ(one: CallResult, other: CallResult): boolean {
  if ('value' in one && 'value' in other) return !areEqual(one.value, other.value);
  // An accident that became an error of the function's own is a difference. The reverse is seldom worth a test.
  if ('error' in one && 'error' in other) return one.error !== other.error && !isAccident(other);
  // An object may stand for any other value, but hardly for a truth value or for nothing.
  const isBare = (result: CallResult): boolean =>
    'error' in result || ('value' in result && (result.value === null || typeof result.value === 'boolean'));
  return 'object' in one ? isBare(other) : !('object' in other) || isBare(one);
}

/** Their results, or else the first argument that they leave in unlike states. */
export function differenceOf(
  input: CallInput,
  one: CallRecord,
  other: CallRecord,
): [CallResult, CallResult] | undefined {
  if (!one.result || !other.result) return undefined;
  if (differ(one.result, other.result)) return [one.result, other.result];
  // How far a call had come when it threw is nothing to rely on, and an iterator has done nothing yet.
  if ('error' in other.result || ('value' in other.result && other.result.isLazy)) return undefined;
  for (const [argument, { value }] of ownArguments(input).entries()) {
    const [before = value, after = value] = [one.altered?.[argument], other.altered?.[argument]];
    if (before !== null && after !== null && !areEqual(before, after))
      return [
        { value: before, argument },
        { value: after, argument },
      ];
  }
  return undefined;
}
