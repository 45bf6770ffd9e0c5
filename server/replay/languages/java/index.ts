import type { Language } from '../language';

export const java: Language = {
  runners: [],
  owns: (file) => /\.java$/.test(file),
};
