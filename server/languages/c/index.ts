import type { Language } from '../language';
import { c as deps } from './deps';

export const c: Language = {
  name: 'c',
  deps,
  replay: async () => (await import('./replay')).c,
};
