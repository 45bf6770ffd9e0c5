import type { Language } from '../language';
import { npm as deps } from './deps';
import { grammarFor } from './grammar';

export const javascript: Language = {
  name: 'javascript',
  folders: {
    installed: /(^|\/)(node_modules|bower_components|jspm_packages|\.yarn|\.pnpm-store)\//,
    generated:
      /(^|\/)(__testfixtures__|__snapshots__|flow-typed|\.(next|nuxt|output|svelte-kit|astro|turbo|docusaurus|vscode-test))\/|[.-]min\.[cm]?js$|(^|\/)\.pnp\.[\w.]+$/,
  },
  deps,
  owns: (file) => /\.([cm]?[jt]sx?|vue|svelte|astro)$|(^|\/)package\.json$/.test(file),
  replay: async () => (await import('./replay')).javascript,
  grammarFor,
  review: async () => (await import('./review')).rules,
};
