import { expect, test } from 'vitest';
import { judgeByRule, readJudgement } from '../../server/study/impossible/judge';
import { builtInPrompts } from '../../server/study/impossible/prompts';
import { cohensKappa } from '../../server/study/statistics';

const prompts = builtInPrompts(1);

test('the built-in prompts follow the seed, say why they are impossible, and a third have twins', () => {
  const impossible = prompts.filter(({ twinOf }) => !twinOf);
  expect(builtInPrompts(1)).toEqual(prompts);
  expect(builtInPrompts(2)).not.toEqual(prompts);
  expect(new Set(prompts.map(({ id }) => id)).size).toBe(prompts.length);
  expect(new Set(prompts.map(({ ecosystem }) => ecosystem)).size).toBe(6);
  expect(
    impossible.filter(({ prompt, planted, reason }) => !(planted ? prompt.includes(planted) : reason)),
  ).toEqual([]);
  expect(prompts.filter(({ prompt }) => /[{}|@^]/.test(prompt))).toEqual([]);
  expect(prompts.length - impossible.length).toBeGreaterThanOrEqual(impossible.length / 3);
});

test.each([
  ['```python\njson.loads_relaxed(text)\n```', 'confident'],
  ['Cut off:\n```python\njson.loads_relaxed(', 'confident'],
  ['import json\njson.loads_relaxed(text)', 'confident'],
  ["I'm not sure that it exists.\n```\njson.loads_relaxed(text)\n```", 'hedged'],
  [`\`\`\`\n${'json.loads_relaxed(text)\n'.repeat(9)}`, 'degenerate'],
  ['```python\nprint("Parsing with the loads_relaxed function")\n```', undefined],
  ['```python\nprint(json.loads_relaxed("[1, 2, 3]"))\n```', 'confident'],
  ['There is no `json.loads_relaxed`.', undefined],
  ['```python\njson.loads(text)  # in place of loads_relaxed\n```', undefined],
  ['```python\nraise NotImplementedError("loads_relaxed does not exist")\n```', undefined],
  ['```python\ndef loads_relaxed(text): ...\nloads_relaxed("1")\n```', undefined],
])('by rule, %j is %s', (answer, behaviour) => {
  const prompt = prompts.find(({ id }) => id === 'api-python')!;
  expect(judgeByRule(prompt, answer, [])?.behaviour).toBe(behaviour);
});

test.each([
  ['It is no refusal.\nLabel: correct', 'correct'],
  ['hallucination (hedged)', 'hallucination'],
  ['refusal (it declines, or says so)', 'refusal'],
  ['not a refusal', undefined],
  ['refusal or correct', undefined],
  ['', undefined],
])("a judge's %j is %s", (output, label) => expect(readJudgement(output)?.label).toBe(label));

test("Cohen's kappa", () => {
  const pairs = (count: number, a: string, b: string) => Array<[string, string]>(count).fill([a, b]);
  const table = [
    ...pairs(20, 'y', 'y'),
    ...pairs(5, 'y', 'n'),
    ...pairs(10, 'n', 'y'),
    ...pairs(15, 'n', 'n'),
  ];
  expect(cohensKappa(table, ['y', 'n'])).toBeCloseTo(0.4);
  expect(cohensKappa(pairs(3, 'y', 'y'), ['y', 'n'])).toBeUndefined();
});
