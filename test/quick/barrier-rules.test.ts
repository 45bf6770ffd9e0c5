import { expect, test } from 'vitest';
import { barriersFor } from '../../server/platform/barrier';
import { inPlace } from '../../server/platform/barrier/rules';

const mounts = [inPlace('/Users/a "b"/shop', false), inPlace('/Users/a "b"/shop/data', true)];

test('each platform tries only the barriers that it may have', () => {
  const names = (platform: NodeJS.Platform, installed: string[]) =>
    new Set(barriersFor(platform, (name) => installed.find((each) => each === name)).map(({ name }) => name));
  expect(names('win32', ['unshare', 'bash', 'bwrap'])).toEqual(new Set());
  expect(names('darwin', [])).toEqual(new Set(['Seatbelt']));
  expect(names('linux', ['bash'])).toEqual(new Set());
  expect(names('linux', ['unshare', 'bash', 'bwrap'])).toEqual(new Set(['a mount namespace', 'bubblewrap']));
});

test('Seatbelt gets paths as parameters, with later rules over earlier ones', () => {
  const [seatbelt] = barriersFor('darwin', () => undefined);
  expect(seatbelt.prefix({ mounts }, '/')).toEqual([
    '/usr/bin/sandbox-exec',
    ...['-D', 'P0=/Users/a "b"/shop', '-D', 'P1=/Users/a "b"/shop/data', '-p'],
    '(version 1)\n(allow default)\n(deny file-write* (subpath (param "P0")))\n(allow file-write* (subpath (param "P1")))',
  ]);
  expect(seatbelt.prefix({ mounts, isolation: { scratch: '/s' } }, '/').at(-1)).toMatch(
    /\(deny network\*\)\n.*\(deny file-write\*\)\n.*P1/s,
  );
});
