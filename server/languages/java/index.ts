import type { Language } from '../language';
import { java as deps } from './deps';

export const java: Language = {
  name: 'java',
  folders: { installed: /(^|\/)\.gradle\// },
  deps,
  replay: async () => (await import('./replay')).java,
};
