import type { Language } from '../language';
import { c as deps } from './deps';

export const c: Language = {
  name: 'c',
  deps,
  owns: (file) =>
    /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$|(^|\/)((GNU)?[Mm]akefile|\.?[Jj]ustfile|CMakeLists\.txt)$/.test(file),
  replay: async () => (await import('./replay')).c,
  grammarFor: (file) => (/\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/.test(file) ? 'cpp' : undefined),
  review: async () => (await import('./review')).rules,
};
