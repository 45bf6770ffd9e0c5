import { expect, test } from 'vitest';
import { CheckService } from '../../server/checks/service';
import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { replayCheck } from '../../server/questions';
import { scratchRepository } from '../support/scratch';

const SOURCE = `exports.sign = (n) => {
  if (n < 0) {
    return -1;
  }
  return n === 0 ? ZERO : 1;
};
`;

function fixedProject() {
  const project = scratchRepository({ 'sign.js': SOURCE.replace('ZERO', '1') });
  project.write({
    'sign.js': SOURCE.replace('ZERO', '0'),
    'sign.test.js': `const test = require('node:test');
const { equal } = require('node:assert');
const { sign } = require('./sign.js');
test('zero', () => equal(sign(0), 0));
test('negative', () => equal(sign(-5), -1));
`,
  });
  const claim = (...args: string[]) => project.cli(['claim', '--json', ...args]);
  return { ...project, claim };
}

test('a claim about triggers names the exact, the omitted and the spurious', async () => {
  const { claim } = fixedProject();
  const wrong = await claim('triggers', 'negative', 'invented', '--', 'node --test');
  expect(wrong).toMatchObject({
    status: 1,
    json: {
      answer: 'refuted',
      triggers: { exact: [], omitted: ['sign.test.js::zero'], spurious: ['negative', 'invented'] },
    },
  });
  expect(await claim('triggers', 'sign.test.js::zero', '--', 'node --test')).toMatchObject({
    status: 0,
    json: { answer: 'confirmed' },
  });
});

test('a claim about lines gets precision and recall', async () => {
  const { json, status } = await fixedProject().claim('runs', 'negative', 'sign.js:3-5', '--', 'node --test');
  expect(json.runs).toEqual({ precision: 0.5, recall: 0.5, spurious: ['sign.js:5'], omitted: ['sign.js:2'] });
  expect(status).toBe(1);
});

test('a claim that the tests pass holds only until the next edit', async () => {
  const { claim, root, env, write } = fixedProject();
  expect((await claim('passes')).json.reason).toMatch(/No run/);

  const service = new CheckService(await openRepository(root));
  await service.ended({ line: 'node --test', cwd: root, env, source: 'terminal', exitCode: 0 });
  await service.idle();
  expect((await claim('passes', 'zero')).json.answer).toBe('confirmed');
  expect((await claim('passes', 'invented')).json.answer).toBe('refuted');

  write({ 'sign.js': SOURCE.replace('ZERO', '2') });
  expect((await claim('passes')).json).toMatchObject({
    answer: 'refuted',
    reason: expect.stringMatching(/has changed since/),
  });
});

test('a claim that is not well formed is wrong usage', async () => {
  const { claim } = fixedProject();
  expect((await claim('runs', 'zero', 'sign.js:9-3')).json.error).toMatch(/names no lines/);
  expect(await claim('triggers', 'zero')).toMatchObject({
    status: 2,
    json: { error: expect.stringMatching(/Name the command/) },
  });
});

test('what the budget leaves out is listed as not examined, and the change is backed all the same', async () => {
  const { root, env, write } = fixedProject();
  write({ 'sign.js': SOURCE.replace('ZERO', '0').replace('n < 0', 'n <= -1') });
  const request = { repository: await openRepository(root), command: 'node --test', cwd: root, env };
  const { examination, findings, tests } = await replayCheck(
    { ...request, languages: LANGUAGES },
    { examine: { budget: 0 } },
  );
  expect(examination?.hunks.map(({ state, reason }) => `${state}: ${reason}`)).toEqual(
    Array(2).fill('unexamined: The budget of 0 s ran out first.'),
  );
  expect(findings).toEqual([]);
  expect(tests.filter(({ backs }) => backs)).toMatchObject([{ verdict: 'evidence' }]);
});
