import type { Ecosystem } from '../../ecosystem';

export const go: Ecosystem = {
  id: 'go',
  title: 'the Go module proxy',
  reads: () => false,
  fence: () => undefined,
  watches: [],
  load: () => Promise.resolve({ check: () => [] }),
};
