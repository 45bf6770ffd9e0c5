import type { Language } from '../language';
import { go as deps } from './deps';

export const go: Language = {
  name: 'go',
  deps,
  replay: async () => (await import('./replay')).go,
};
