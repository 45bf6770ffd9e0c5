import type { Language } from '../language';

export const go: Language = {
  runners: [],
  owns: (file) => /\.go$/.test(file),
};
