import { expect, test } from 'vitest';
import { explain } from '../../server/languages/javascript/replay/failures';

const tree = { files: new Map(), read: () => Promise.resolve(undefined) };
const change = { root: '/app', base: tree, candidate: tree, production: ['src/zones.ts'] };

test.for([
  ['plain', "Error: Cannot find module '../src/zones.js'"],
  [
    'escaped',
    String.raw`expected [Function] to not throw, but 'Cannot find module \'../src/zones.js\'' was thrown`,
  ],
  ['JSON', String.raw`{"message":"Failed to resolve import \"../src/zones.js\""}`],
])('the name of a missing module is read from %s quotes', async ([, message]) => {
  expect(await explain({ message, file: 'test/zones.test.ts' }, change)).toEqual({
    kind: 'module',
    path: 'zones',
    shown: '../src/zones.js',
  });
});
