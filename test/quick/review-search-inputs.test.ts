import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { dictionaryOf } from '../../server/questions/search/dictionary';
import { InputGenerator } from '../../server/questions/search/inputs';
import { areEqual, sizeOfInput, type CallInput } from '../../server/questions/search/values';
import { SourceParser } from '../../server/change/source/parser';

const SEED: CallInput = [{ value: 9000 }, { value: 'fast lane' }, { value: { kind: 'list', items: [1, 2] } }];
const generator = () =>
  new InputGenerator([SEED], { numbers: [5000], strings: [], keys: [], oddities: [] }, (_, at) => at === 1);
const varied = () => generator().vary([{ input: SEED, isTyped: true }], 500);

test("inputs are the same at each run, distinct, and reach the diff's own constants", () => {
  const inputs = varied();
  expect(inputs).toEqual(varied());
  expect(new Set(inputs.map(({ input }) => JSON.stringify(input))).size).toBe(500);
  expect(inputs.map(({ input }) => input[0].value)).toEqual(expect.arrayContaining([4999, 5000, 5001, 0]));
});

test('an input counts as typed only while it keeps its kinds, and the values of a restricted type', () => {
  for (const { input } of varied().filter(({ isTyped }) => isTyped))
    expect([Number.isInteger(input[0].value), input[1].value]).toEqual([true, 'fast lane']);
});

test('shrinking offers the input itself first, and then none that is larger', () => {
  const [first, ...others] = generator().shrink({ input: SEED, isTyped: false }, 50);
  expect(first.input).toBe(SEED);
  expect(Math.max(...others.map(({ input }) => sizeOfInput(input)))).toBeLessThanOrEqual(sizeOfInput(SEED));
});

test('rounding and the order of keys are no difference, but a unit is', () => {
  expect(areEqual(0.1 + 0.2, 0.3)).toBe(true);
  expect(areEqual(1, { kind: 'float', value: 1 })).toBe(true);
  expect(areEqual(1e12, 1e12 + 1)).toBe(false);
  const entries: [string, number][] = [
    ['a', 1],
    ['b', 2],
  ];
  expect(areEqual({ kind: 'map', entries }, { kind: 'map', entries: entries.toReversed() })).toBe(true);
});

test("the dictionary holds texts that the diff's patterns match", async () => {
  const patterns = [/(buffal|potat)o$/, /^v?\d+\.[a-f]{2}(?:-(rc|beta))?$/];
  const source = await new SourceParser(LANGUAGES).parse('a.js', `f(${patterns.join()})`);
  const { strings } = dictionaryOf(source!.root.tokens, []);
  expect(strings).toEqual(expect.arrayContaining(['buffalo', 'potato']));
  expect(new Set(strings.filter((text) => patterns[1].test(text))).size).toBeGreaterThan(3);
});
