import type { Language } from '../language';

export const python: Language = {
  runners: [],
  owns: (file) => /\.pyi?$/.test(file),
};
