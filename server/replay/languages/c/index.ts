import type { Language } from '../language';

export const c: Language = {
  runners: [],
  owns: (file) => /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/.test(file),
};
