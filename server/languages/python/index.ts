import type { Language } from '../language';
import { python as deps } from './deps';

export const python: Language = {
  name: 'python',
  folders: { installed: /(^|\/)(site-packages|__pycache__|__pypackages__|\.venv|\.tox|\.nox|\.pixi)\// },
  deps,
  environment: async () => (await import('./environment')).environment,
  owns: (file) => /\.pyi?$|(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(file),
  replay: async () => (await import('./replay')).python,
  grammarFor: (file) => (/\.pyi?$/.test(file) ? 'python' : undefined),
  review: async () => (await import('./review')).rules,
};
