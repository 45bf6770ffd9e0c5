import { expect, test, vi } from 'vitest';
import { mountingArguments } from '../../server/platform/barrier/namespaces';

const GONE = '/no/such/folder/socket';
vi.mock('../../server/platform/barrier/listeners', () => ({ listeningSockets: () => [GONE] }));

test('a server that removes its socket while the barrier is being made does not fail the run', () => {
  const rules = { mounts: [], scratch: '/scratch', services: { hosts: [], sockets: [], dns: false } };
  expect(mountingArguments(rules, '/')).toContain(GONE);
});
