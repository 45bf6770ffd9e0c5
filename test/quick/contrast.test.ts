import { expect, test } from 'vitest';
import { contrast } from '../../server/lab/contrast';
import { ScriptedBench, stateNamed, type Script } from '../support/scripted-lab';

/** Runs a control on the candidate, and then contrasts its tests with the base. */
async function settled(scripts: Record<string, Script>, old: string[] = []) {
  const bench = new ScriptedBench(scripts);
  const [lab, here] = [bench.openLab(), stateNamed('candidate')];
  const tests = [...(await lab.observe(here)).tests.values()];
  const isUntouched = async ({ titles }) => old.includes(titles[0]);
  const results = await contrast(lab, { tests, there: stateNamed('base'), here, isUntouched });
  return {
    log: bench.log,
    kinds: Object.fromEntries(tests.map(({ key, titles }) => [titles[0], results.get(key)?.kind])),
  };
}

const needsFix: Script = ({ state }) => state !== 'base';

test('passes of old tests on the base cost no rerun', async () => {
  expect(await settled({ a: () => true }, ['a'])).toEqual({
    kinds: { a: 'passes' },
    log: ['candidate: a', 'base: a'],
  });
});

test('a new test that passes on the base by chance is flaky, and no guard', async () => {
  const lucky: Script = ({ state, runs }) => state !== 'base' || runs === 1;
  expect((await settled({ lucky, steady: () => true })).kinds).toEqual({ lucky: 'flaky', steady: 'passes' });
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
  const dragged: Script = ({ state, before }) => !(state === 'base' && before.includes('cause'));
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
      b: ({ state, before }) => state !== 'base' && before.includes(needed),
    });
    expect(kinds).toEqual({ far: 'passes', a: 'passes', b: 'fails' });
    expect(log.slice(3)).toEqual(runs);
  },
);

test('only the test that hangs is blamed, and those behind it are run apart', async () => {
  const scripts: Record<string, Script> = {
    a: ({ state }) => state !== 'base' || 'hangs',
    b: () => true,
    c: needsFix,
  };
  expect((await settled(scripts)).kinds).toEqual({ a: 'fails', b: 'passes', c: 'fails' });
});
