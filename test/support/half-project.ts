import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { scratchRepository } from './scratch';

export const HALF_TEST = `const test = require('node:test');
const assert = require('node:assert');
const { half } = require('../src/half.js');
test('halves an even number', () => assert.equal(half(4), 2));
test('rounds down', () => assert.equal(half(5), 2));
`;
export const HALF_CHECK = 'node --test test/half.test.js';
export const HALF_VERDICTS = { 'halves an even number': 'guard', 'rounds down': 'evidence' };

/** A project with a fix and its tests, one evidence and one guard, not yet committed. */
export async function halfProject(committed: Record<string, string> = {}) {
  const project = scratchRepository({ 'src/half.js': 'exports.half = (n) => n / 2;\n', ...committed });
  project.write({
    'src/half.js': 'exports.half = (n) => Math.floor(n / 2);\n',
    'test/half.test.js': HALF_TEST,
  });
  const repository = await openRepository(project.root);
  return {
    ...project,
    repository,
    request: { languages: LANGUAGES, repository, command: HALF_CHECK, cwd: project.root, env: project.env },
  };
}

export function verdictsOf(report: { tests: { name: string; verdict?: string }[] } | undefined) {
  return Object.fromEntries(report?.tests.map(({ name, verdict }) => [name, verdict]) ?? []);
}
