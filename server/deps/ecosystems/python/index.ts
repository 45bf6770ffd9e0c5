import type { Ecosystem } from '../../ecosystem';

export const python: Ecosystem = {
  id: 'pypi',
  title: 'PyPI',
  reads: () => false,
  fence: () => undefined,
  watches: [],
  load: () => Promise.resolve({ check: () => [] }),
};
