import type { Ecosystem } from '../../../deps/ecosystem';
import { lazyTable } from '../../../deps/table';

const MANIFEST = /^\s*(require|replace)\s+(\(|[\w.-]+\.\w+\/\S+\s+(v\d|=>))/m;
const PROGRAM = /^package \w+\s*$|^import \(\s*"/m;

const popular = lazyTable('go-popular.json', ({ names }: { names: string[] }) => names);

function fence(language: string, text: string): string | undefined {
  if (/^(go[-.]?mod|mod)$/.test(language)) return 'go.mod';
  if (/^(go|golang|text|)$/.test(language) && MANIFEST.test(text)) return 'go.mod';
  return /^go(lang)?$/.test(language) || (language === '' && PROGRAM.test(text)) ? 'snippet.go' : undefined;
}

export const go: Ecosystem = {
  id: 'go',
  title: 'the Go module proxy',
  reads: (file) => /\.go$|(^|\/)go\.(mod|work)$/.test(file),
  fence,
  programs: /go/,
  watches: ['**/{go.mod,go.sum,go.work,go.work.sum}', '**/vendor/modules.txt'],
  popular: () => Promise.resolve(popular()),
  load: () => import('./resolver'),
  deep: [{ files: /\.go$/, starts: 'compiler', load: () => import('./compiler') }],
};
