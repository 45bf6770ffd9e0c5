// A small project with a bug, a fix, and tests that do and don't notice the fix.
import { scratchRepository } from './scratch';

const BUGGY = `export function slug(title) {
  return title.toLowerCase().replace(' ', '-');
}
`;

export const FIXED = BUGGY.replace('replace(', 'replaceAll(');

export const GUARD_ONLY = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slug } from '../src/slug.js';

test('joins two words', () => {
  assert.equal(slug('A B'), 'a-b');
});
`;

export const WITH_EVIDENCE = `${GUARD_ONLY}
test('joins three words', () => {
  assert.equal(slug('A B C'), 'a-b-c');
});
`;

export const SOURCE = 'src/slug.js';
export const TESTS = 'test/slug.test.js';

/** The buggy project, committed in `folder` of a new repository. */
export function slugProject(folder = '') {
  return scratchRepository({
    [`${folder}package.json`]: '{ "name": "slug", "type": "module", "scripts": { "test": "node --test" } }\n',
    [folder + SOURCE]: BUGGY,
    [folder + TESTS]: GUARD_ONLY,
  });
}

/** The project with its fix and a test of it, both uncommitted. */
export function fixedProject() {
  const project = slugProject();
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  return project;
}
