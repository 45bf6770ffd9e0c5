// What a release stored must open whole in every later one. The folders here are never regenerated: add one for each new version.
import path from 'node:path';
import { expect, test } from 'vitest';
import { Ledger } from '../../server/ledger/ledger';
import { parseConfig } from '../../server/project/config';

test('a version 1 ledger opens, with its reports', () => {
  const ledger = new Ledger({ stateDir: path.join(import.meta.dirname, 'v1') });
  const checks = ledger.checks();
  expect(checks).toMatchObject([
    { source: 'cli', state: 'done', verdict: 'evidence', counts: { evidence: 1, guard: 2 } },
    {
      source: 'claude',
      command: 'npm test',
      state: 'done',
      verdict: 'guard',
      taskBase: { label: 'the start of the task' },
    },
  ]);
  expect(ledger.report(checks[0].id)?.tests.at(-1)).toMatchObject({
    file: 'test/cart.test.js',
    line: 13,
    verdict: 'evidence',
    base: { outcome: 'failed' },
  });
});

test('a version 1 probative.json opens', () => {
  const stored = {
    version: 1,
    test: ['qa'],
    production: ['src/testing'],
    build: 'make',
    link: ['data'],
    ignore: ['docs'],
    allow: ['@a/*'],
  };
  expect(parseConfig(JSON.stringify(stored))).toEqual(stored);
});
