import type { Language } from '../language';
import { rust as deps } from './deps';

export const rust: Language = {
  name: 'rust',
  deps,
  replay: async () => (await import('./replay')).rust,
};
