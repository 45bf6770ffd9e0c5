import type { Ecosystem } from '../../ecosystem';

export const c: Ecosystem = {
  id: 'c',
  title: 'this machine',
  reads: () => false,
  fence: () => undefined,
  watches: [],
  load: () => Promise.resolve({ check: () => [] }),
};
