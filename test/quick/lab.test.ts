import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Budget } from '../../server/lab/budget';
import { contrast } from '../../server/lab/contrast';
import { ScriptedBench, stateNamed, TEST_TIME, type Script } from '../support/scripted-lab';

const [BASE, CANDIDATE] = ['base', 'candidate'].map(stateNamed);
const needsFix: Script = ({ state }) => state !== 'base';

/** Replays as a trial does: a control, and then the contrast with the base. Tests named `old…` are untouched. */
async function replay(bench: ScriptedBench) {
  const lab = bench.openLab();
  const tests = [...(await bench.run(CANDIDATE, { deadline: Infinity })).tests.values()];
  const isUntouched = async ({ titles }) => titles[0].startsWith('old');
  const results = await contrast(lab, { tests, there: BASE, here: CANDIDATE, isUntouched });
  return Object.fromEntries(tests.map(({ key, titles }) => [titles[0], results.get(key).kind]));
}

test('the same run is made once, unless a fresh one is asked for or its key changes', async () => {
  const bench = new ScriptedBench({ a: () => true });
  const lab = bench.openLab();
  await lab.observe(BASE);
  await lab.observe(stateNamed('base'));
  expect(bench.log).toHaveLength(1);
  await lab.observe(BASE, { fresh: true });
  bench.key = 'another variable';
  await lab.observe(BASE);
  expect(bench.log).toHaveLength(3);
});

test('a later replay reruns on the base only what decides its verdict', async () => {
  const bench = new ScriptedBench({ old: () => true, fix: needsFix, guard: () => true });
  await replay(bench);
  bench.log.length = 0;
  expect(await replay(bench)).toEqual({ old: 'passes', fix: 'fails', guard: 'passes' });
  expect(bench.log).toEqual(['candidate: old fix guard', 'base: fix', 'base: guard', 'candidate: fix']);
});

test('a budget ends a run at its limit, and starts none after it', async () => {
  const bench = new ScriptedBench({ a: () => true, b: () => true });
  const budget = new Budget(bench.openLab(), 3 * TEST_TIME);
  const runs = [];
  for (const name of ['one', 'two', 'three'])
    runs.push((await budget.run('Trying', stateNamed(name)))?.exitCode);
  expect(runs).toEqual([0, undefined, undefined]);
  expect(budget.usage).toEqual({ allowed: 300, spent: 300, runs: 2 });
});

test("a steady test's failure needs no rerun, and any other does", async () => {
  const runsFor = async (steady: string) => {
    const bench = new ScriptedBench({ a: needsFix, b: () => true });
    const tests = [...(await bench.run(CANDIDATE, { deadline: Infinity })).tests.values()];
    const isSteady = ({ titles }) => titles[0] === steady;
    await contrast(bench.openLab(), { tests, there: BASE, here: CANDIDATE, isSteady });
    return bench.log.slice(1);
  };
  expect(await runsFor('a')).toEqual(['base: a b']);
  expect(await runsFor('b')).toEqual(['base: a b', 'base: a', 'candidate: a']);
});

test('a test that goes unreported once its neighbour is taken out does not keep the error of that neighbour', async () => {
  const bench = new ScriptedBench({ fresh: () => true, far: () => true });
  const control = await bench.run(CANDIDATE, { deadline: Infinity });
  const first = {
    ...control,
    tests: new Map(),
    exitCode: 1,
    loadErrors: [{ scope: '', message: 'no such name' }],
  };
  const run = bench.run;
  // The runner's report of the first run that loads is lost.
  bench.run = async (files, options) => {
    const result = await run(files, options);
    return options.only.length > 1 ? { ...result, tests: new Map() } : result;
  };
  const results = await contrast(bench.openLab(), {
    ...{ tests: [...control.tests.values()], there: BASE, here: CANDIDATE, first },
    explain: (_, result) => ({ kind: 'new-api', ...result }),
    unblock: async (_, files) => new Map([...files, ['a.test', { mode: '100644', oid: 'shortened' }]]),
  });
  expect([...results.values()].map(({ kind }) => kind)).toEqual(['new-api', 'passes']);
});

const BEHAVIOURS: Record<string, Script> = {
  passes: () => true,
  needsFix,
  hangs: ({ state }) => state !== 'base' || 'hangs',
};
const NAMES = ['old1', 'old2', 'new1', 'new2', 'far'];
const step = fc.record({
  name: fc.constantFrom(...NAMES),
  behaviour: fc.constantFrom(...Object.keys(BEHAVIOURS)),
  /** Whether the key shows the change. One that it misses, such as in a file outside the project, must do no harm. */
  isKeyed: fc.boolean(),
});

test('stored runs give the answer of a fresh whole run, after any sequence of changes', async () => {
  const agrees = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
    const bench = new ScriptedBench(Object.fromEntries(NAMES.map((name) => [name, BEHAVIOURS.passes])));
    for (const [at, { name, behaviour, isKeyed }] of steps.entries()) {
      bench.scripts[name] = BEHAVIOURS[behaviour];
      // Only the key can show that an old test, which passed on the base, now fails there.
      if (isKeyed || (name.startsWith('old') && behaviour !== 'passes')) bench.key = `${at}`;
      expect(await replay(bench)).toEqual(await replay(new ScriptedBench(bench.scripts)));
    }
  });
  await fc.assert(agrees, { seed: Number(process.env.SEED ?? 1), numRuns: 300 });
});
