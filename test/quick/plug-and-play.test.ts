import { expect, test } from 'vitest';
import { movedPackageMap } from '../../server/languages/javascript/replay/plug-and-play';

test.each([
  ['./packages/app/', './packages/app/'],
  ['./.yarn/__virtual__/app-1/1/packages/app/', './.yarn/__virtual__/app-1/1/packages/app/'],
  ['../.yarn/cache/a.zip/node_modules/a/', '../../../.yarn/cache/a.zip/node_modules/a/'],
  [
    './.yarn/__virtual__/b-1/2/.yarn/cache/b.zip/node_modules/b/',
    './.yarn/__virtual__/b-1/4/.yarn/cache/b.zip/node_modules/b/',
  ],
])('in the sandbox, Yarn finds %s at %s', (location, moved) => {
  const entry = (text: string) => `"packageLocation": "${text}",`;
  expect(movedPackageMap(entry(location), '/home/me/app', '/home/me/.cache/tree/app')).toBe(entry(moved));
});
