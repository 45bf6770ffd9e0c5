import type { Ecosystem } from '../../ecosystem';

export const rust: Ecosystem = {
  id: 'crates',
  title: 'the crate registry',
  reads: () => false,
  fence: () => undefined,
  watches: [],
  load: () => Promise.resolve({ check: () => [] }),
};
