import type { Language } from '../language';
import { java as deps } from './deps';

export const java: Language = {
  name: 'java',
  folders: { installed: /(^|\/)\.gradle\// },
  deps,
  owns: (file) =>
    /\.(java|kt|groovy|scala)$|(^|\/)(pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml)$/.test(file),
  replay: async () => (await import('./replay')).java,
  grammarFor: (file) => (/\.java$/.test(file) ? 'java' : undefined),
  review: async () => (await import('./review')).rules,
};
