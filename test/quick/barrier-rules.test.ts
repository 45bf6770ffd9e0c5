import { expect, test } from 'vitest';
import { barriersFor } from '../../server/platform/barrier';
import { portsIn, socketsIn } from '../../server/platform/barrier/listeners';
import { inPlace, NO_SERVICES } from '../../server/platform/barrier/rules';
import { seatbeltArguments, systemFoldersAround } from '../../server/platform/barrier/seatbelt';

const rules = {
  mounts: [inPlace('/Users/a "b"/shop', 'read'), inPlace('/cache/sandbox', 'write')],
  scratch: '/cache/sandbox/scratch',
  services: NO_SERVICES,
};
const surroundings = { listeningPorts: [5432, 6379], systemFolders: [] };
const profileOf = (services = NO_SERVICES) =>
  seatbeltArguments({ ...rules, services }, surroundings)
    .at(-1)
    .split('\n');

test('each platform tries only the barriers that it may have', () => {
  const names = (platform: NodeJS.Platform, installed: string[]) =>
    new Set(barriersFor(platform, (name) => installed.find((each) => each === name)).map(({ name }) => name));
  expect(names('win32', ['unshare', 'bash', 'perl'])).toEqual(new Set());
  expect(names('darwin', [])).toEqual(new Set(['Seatbelt']));
  expect(names('linux', ['bash'])).toEqual(new Set());
  expect(names('linux', ['unshare', 'bash'])).toEqual(new Set(['namespaces']));
  expect(names('linux', ['unshare', 'bash', 'perl'])).toEqual(new Set(['namespaces', 'Landlock']));
});

test('Seatbelt gets paths as parameters, and allows writes only to the sandbox', () => {
  expect(seatbeltArguments(rules, surroundings).slice(0, -1)).toEqual([
    ...['-D', 'P0=/cache/sandbox', '-D', 'P1=/Users/a "b"/shop', '-D', 'P2=/cache/sandbox', '-p'],
  ]);
  expect(profileOf().filter((rule) => /file-write|signal/.test(rule))).toEqual([
    '(deny signal)',
    '(allow signal (target same-sandbox))',
    '(deny file-write*)',
    '(allow file-write* (subpath "/dev"))',
    '(deny file-write* (subpath (param "P1")))',
    '(allow file-write* (subpath (param "P2")))',
  ]);
});

test('Seatbelt closes the ports that were listening, and then opens the granted ones', () => {
  const hosts = [
    { ip: '127.0.0.1', port: 5432 },
    { ip: '192.0.2.7', port: 6379 },
  ];
  expect(profileOf({ ...NO_SERVICES, hosts }).filter((rule) => /remote ip|outbound\)/.test(rule))).toEqual([
    '(deny network-outbound)',
    '(allow network-outbound (remote ip "*:6379"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    '(deny network-outbound (remote ip "localhost:5432"))',
    '(deny network-outbound (remote ip "localhost:6379"))',
    '(allow network-outbound (remote ip "localhost:5432"))',
  ]);
});

test("Seatbelt opens the user's own folders under /var/folders, and no other temporary folder", () => {
  expect(systemFoldersAround('/private/var/folders/ab/cd0/T')).toEqual([
    '/private/var/folders/ab/cd0/T',
    '/private/var/folders/ab/cd0/C',
  ]);
  expect(systemFoldersAround('/Users/a/tmp')).toEqual([]);
});

test("listening servers are read from macOS's netstat", () => {
  const netstat = `tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED
a1b2c3d4e5f60718 stream      0      0 a1b2c3d4e5f60719                0                0                0 /tmp/.s.PGSQL.5432`;
  expect([portsIn(netstat), socketsIn(netstat)]).toEqual([[5432, 3000], ['/tmp/.s.PGSQL.5432']]);
});
