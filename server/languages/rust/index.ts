import type { Language } from '../language';
import { rust as deps } from './deps';

export const rust: Language = {
  name: 'rust',
  deps,
  owns: (file) => /\.rs$|(^|\/)Cargo\.(toml|lock)$/.test(file),
  replay: async () => (await import('./replay')).rust,
  grammarFor: (file) => (/\.rs$/.test(file) ? 'rust' : undefined),
  review: async () => (await import('./review')).rules,
};
