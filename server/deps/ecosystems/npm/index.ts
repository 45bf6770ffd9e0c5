import type { Ecosystem } from '../../ecosystem';

export const npm: Ecosystem = {
  id: 'npm',
  title: 'npm',
  reads: () => false,
  fence: () => undefined,
  watches: [],
  load: () => Promise.resolve({ check: () => [] }),
};
