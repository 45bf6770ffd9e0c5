import type { Language } from '../language';
import { python as deps } from './deps';

export const python: Language = {
  name: 'python',
  folders: { installed: /(^|\/)(site-packages|__pycache__|__pypackages__|\.venv|\.tox|\.nox|\.pixi)\// },
  deps,
  replay: async () => (await import('./replay')).python,
};
