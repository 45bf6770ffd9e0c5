import type { Language } from '../language';

export const rust: Language = {
  runners: [],
  owns: (file) => /\.rs$/.test(file),
};
