import type { Ecosystem } from '../../../deps/ecosystem';
import { LOCAL_SCRIPTS } from '../../../deps/embedded';

const FILES =
  /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro)$|(^|\/)(package\.json|deno\.jsonc?|import[-_]map\.json|pnpm-workspace\.yaml|\.yarnrc\.yml)$/;
const EXTENSIONS = new Map(
  Object.entries({ javascript: 'js', node: 'js', nodejs: 'js', es6: 'js', typescript: 'ts' }),
);
const IMPORT_STATEMENT = /^\s*(import|export|\}).*\bfrom\s*['"]|^\s*import\s*'|=\s*require\(['"]/m;

function fence(language: string, text: string): string | undefined {
  if (
    /^(jsonc?|json5|)$/.test(language) &&
    /^\s*\{/.test(text) &&
    /"(devD|d)ependencies"\s*:\s*\{/.test(text)
  )
    return 'package.json';
  if (language === '') return IMPORT_STATEMENT.test(text) ? 'snippet.tsx' : undefined;
  const name = `snippet.${EXTENSIONS.get(language) ?? language}`;
  return FILES.test(name) ? name : undefined;
}

export const npm: Ecosystem = {
  id: 'npm',
  title: 'npm',
  reads: (file) => FILES.test(file),
  fence,
  programs: /np[mx]|pnp[mx]|yarn|bunx?|deno/,
  watches: [
    '**/{package.json,package-lock.json,npm-shrinkwrap.json,yarn.lock,pnpm-lock.yaml,pnpm-workspace.yaml,bun.lock}',
    '**/{deno.json,deno.jsonc,import_map.json,.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml,.nvmrc,.node-version,.babelrc}',
    '**/{tsconfig,jsconfig}*.json',
    '**/*.config.{js,cjs,mjs,ts,cts,mts}',
    '**/node_modules/{.package-lock.json,.modules.yaml,.yarn-state.yml,.yarn-integrity}',
  ],
  popular: async () => (await import('./popular')).POPULAR,
  load: () => import('./resolver'),
  deep: [
    { files: /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro)$/, load: () => import('./deep') },
    { files: LOCAL_SCRIPTS, starts: 'tool', load: () => import('./deep/node-flags') },
  ],
};
