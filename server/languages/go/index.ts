import type { Language } from '../language';
import { go as deps } from './deps';

export const go: Language = {
  name: 'go',
  deps,
  owns: (file) => /\.go$|(^|\/)(go\.(mod|sum|work\.sum)|vendor\/modules\.txt)$/.test(file),
  replay: async () => (await import('./replay')).go,
  grammarFor: (file) => (/\.go$/.test(file) ? 'go' : undefined),
  review: async () => (await import('./review')).rules,
};
