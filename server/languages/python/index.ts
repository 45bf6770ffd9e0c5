import type { Language } from '../language';
import { python as deps } from './deps';

export const python: Language = {
  name: 'python',
  deps,
  replay: async () => (await import('./replay')).python,
};
