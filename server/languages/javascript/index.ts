import type { Language } from '../language';
import { npm as deps } from './deps';

export const javascript: Language = {
  name: 'javascript',
  deps,
  replay: async () => (await import('./replay')).javascript,
};
