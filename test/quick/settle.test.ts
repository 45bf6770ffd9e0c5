import { expect, test } from 'vitest';
import { Definitions } from '../../server/change/definitions';
import { keyTests, type RunResult, type TestRun } from '../../server/lab/results';
import { settle } from '../../server/lab/contrast';

/** What a test does, given the state, the tests that ran before it in this run, and how often it has run. */
type Script = (at: { isBase: boolean; before: string[]; runs: number }) => boolean | 'hangs';

/** Settles these tests as a replay does: a control on the candidate, a run on the base, then whatever reruns it asks for. */
async function settled(scripts: Record<string, Script>, old: string[] = []) {
  const [base, candidate] = [0, 1].map(() => ({ files: new Map(), read: async () => undefined }));
  const counts = new Map<string, number>();
  const log: string[] = [];
  const run = async (files: unknown, only?: TestRun[]): Promise<RunResult> => {
    const isBase = files === base.files;
    const names = Object.keys(scripts).filter(
      (name) => only?.some(({ titles }) => titles[0] === name) ?? true,
    );
    log.push(`${isBase ? 'base' : 'candidate'}: ${names.join(' ')}`);
    const reported = [];
    for (const [at, name] of names.entries()) {
      const result = scripts[name]({ isBase, before: names.slice(0, at), runs: counts.get(name) ?? 0 });
      counts.set(name, (counts.get(name) ?? 0) + 1);
      const outcome = result === 'hangs' ? 'unfinished' : result ? 'passed' : 'failed';
      const message = result === false ? 'AssertionError: no' : undefined;
      const file = name === 'far' ? 'far.test' : 'a.test';
      reported.push({ file, titles: [name], runner: 'scripted', outcome, message } as const);
      if (result === 'hangs') break;
    }
    const timedOut = reported.at(-1)?.outcome === 'unfinished';
    const exitCode = timedOut ? undefined : Number(reported.some(({ outcome }) => outcome === 'failed'));
    const unused = { loadErrors: [], output: '', leaks: [], refused: [], read: [], rewritten: [] };
    return {
      ...unused,
      tests: keyTests(reported),
      runners: ['scripted'],
      timedOut,
      exitCode,
      deadline: 10_000,
      duration: 1,
    };
  };
  const tests = [...(await run(candidate.files)).tests.values()];
  const context = {
    change: { root: '', base, candidate, production: [] },
    supports: [],
    definitions: new Definitions(candidate, []),
    treeOf: () => base,
    run,
    isUntouched: async ({ titles }: TestRun) => old.includes(titles[0]),
  };
  const results = await settle(context, tests, await run(base.files));
  return {
    log,
    kinds: Object.fromEntries(tests.map(({ key, titles }) => [titles[0], results.get(key)?.kind])),
  };
}

const needsFix: Script = ({ isBase }) => !isBase;

test('passes on the base cost no rerun', async () => {
  expect(await settled({ a: () => true })).toEqual({
    kinds: { a: 'passes' },
    log: ['candidate: a', 'base: a'],
  });
});

test('a failure is run again on the base, and then on the candidate', async () => {
  expect(await settled({ a: () => true, b: needsFix })).toEqual({
    kinds: { a: 'passes', b: 'fails' },
    log: ['candidate: a b', 'base: a b', 'base: b', 'candidate: b'],
  });
});

test('a failure that does not come back is flaky', async () => {
  expect((await settled({ a: ({ runs }) => runs !== 1 })).kinds).toEqual({ a: 'flaky' });
});

test('a test that passes only once, or meets an outage, has not failed for want of the change', async () => {
  expect((await settled({ a: ({ runs }) => runs === 0, b: needsFix })).kinds).toEqual({
    a: 'unfair',
    b: 'fails',
  });
});

test('tests that a failure drags down pass once it is left out', async () => {
  const dragged: Script = ({ isBase, before }) => !(isBase && before.includes('cause'));
  expect((await settled({ cause: needsFix, fresh: dragged, old: dragged }, ['old'])).kinds).toEqual({
    cause: 'fails',
    fresh: 'passes',
    old: 'passes',
  });
});

test.each([
  ['a', ['candidate: b', 'candidate: a b']],
  ['far', ['candidate: b', 'candidate: a b', 'candidate: far a b']],
])(
  'a failing test that needs "%s" before it is checked with its file, and then with all',
  async (needed, runs) => {
    const { kinds, log } = await settled({
      far: () => true,
      a: () => true,
      b: ({ isBase, before }) => !isBase && before.includes(needed),
    });
    expect(kinds).toEqual({ far: 'passes', a: 'passes', b: 'fails' });
    expect(log.slice(3)).toEqual(runs);
  },
);

test('only the test that hangs is blamed, and those behind it are run apart', async () => {
  const scripts: Record<string, Script> = {
    a: ({ isBase }) => !isBase || 'hangs',
    b: () => true,
    c: needsFix,
  };
  expect((await settled(scripts)).kinds).toEqual({ a: 'fails', b: 'passes', c: 'fails' });
});
