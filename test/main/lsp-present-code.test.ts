// What the editor shows is about the present code of this repository, whatever was checked before.
import path from 'node:path';
import { expect, test } from 'vitest';
import { FIXED, fixedProject, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { windowOn } from '../support/window';

test("the gutter keeps earlier verdicts through an edit and a commit, but not another branch's", async () => {
  const project = fixedProject();
  project.sh('git branch other');
  const window = await windowOn(project.root, project.env);
  const marksAfterEdit = async (name: string) => {
    project.write({ [SOURCE]: `${FIXED}export const ${name} = 1;\n` });
    await window.written(SOURCE);
    const [{ tests }, { changes }] = [await window.marks(TESTS), await window.marks(SOURCE)];
    return [...tests, ...changes].map(({ stale }) => stale);
  };
  await window.run('node --test');
  await window.idle();
  project.sh('git commit -qam fix');
  expect(new Set(await marksAfterEdit('one'))).toEqual(new Set([true]));

  project.sh('git checkout -qf other');
  expect(await marksAfterEdit('two')).toEqual([]);
});

test('a run that a flag sends to another repository counts there, and not here', async () => {
  const here = slugProject();
  const there = fixedProject();
  here.write({ [SOURCE]: FIXED });
  const [ours, theirs] = [await windowOn(here.root, here.env), await windowOn(there.root, there.env)];
  const line = `npm --prefix ${path.relative(here.root, there.root)} test`;
  for (const window of [ours, theirs]) await (await window.startCommand(line, { directory: here.root }))(0);
  expect(await ours.newest()).toBeUndefined();
  expect(await theirs.account()).toMatchObject({ state: 'backed' });
});

test('the copied report is about the present code, even when an older check is named', async () => {
  const project = fixedProject();
  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  const passing = await window.newest();
  expect(await window.report()).toContain('### Probative: passed');

  project.write({ [SOURCE]: FIXED.replace("'-'", "'+'") });
  await window.run('node --test', 1);
  for (const id of [undefined, passing.id]) {
    const report = await window.report(id);
    expect(report).toContain('### Probative: failed');
    expect(report).not.toMatch(/Evidence|Backed/);
  }
});

test('a wrong pick of a known fix takes nothing from a backed change', async () => {
  const project = fixedProject();
  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  const target = { id: (await window.newest()).id };
  await window.ask('probative/replay', { root: window.root, target, gold: 'HEAD' });
  expect(await window.newest()).toMatchObject({ verdict: 'candidate-specific' });
  expect(await window.account()).toMatchObject({ state: 'backed', tests: [{ verdict: 'evidence' }] });

  await window.run('node --test');
  expect(await window.account()).toMatchObject({ state: 'backed' });
});

test('a hollow fix that is committed is still not backed after a reload and a run', async () => {
  const project = slugProject();
  const before = await windowOn(project.root, project.env);
  project.write({ [SOURCE]: FIXED });
  project.sh('git commit -qam "A hollow fix"');
  await before.idle();
  await before.ask('shutdown');

  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  expect(await window.account()).toMatchObject({
    state: 'hollow',
    base: { label: expect.stringContaining('base') },
  });
});

test('of two fixes that were tested together and committed apart, the hollow one is not backed', async () => {
  const project = slugProject();
  project.write({ 'src/trim.js': 'export const trim = (text) => text.trimEnd();\n' });
  project.sh('git add -A && git commit -qm trim');
  project.write({
    [SOURCE]: FIXED,
    [TESTS]: WITH_EVIDENCE,
    'src/trim.js': 'export const trim = (text) => text.trim();\n',
  });
  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  expect(await window.account()).toMatchObject({ state: 'backed' });

  project.sh(`git commit -qm "The tested fix" ${SOURCE} ${TESTS}`);
  await window.written('.git/refs/heads/main');
  expect((await window.account())?.state).not.toBe('backed');
  await window.run('node --test');
  expect(await window.account()).toMatchObject({ state: 'hollow', base: { label: 'HEAD' } });

  project.sh('git commit -qam "The hollow fix"');
  await window.written('.git/refs/heads/main');
  expect(await window.account()).toMatchObject({ state: 'hollow' });
});
