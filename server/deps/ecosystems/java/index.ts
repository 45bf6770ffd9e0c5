import type { Ecosystem } from '../../ecosystem';

export const java: Ecosystem = {
  id: 'maven',
  title: 'the Maven repository',
  reads: () => false,
  fence: () => undefined,
  watches: [],
  load: () => Promise.resolve({ check: () => [] }),
};
