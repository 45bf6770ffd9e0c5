import type { Ecosystem } from '../../../deps/ecosystem';

const OWN_FILES = /\.rs$|(^|\/)(Cargo\.toml|\.cargo\/config(\.toml)?)$/;
/** Files that may set RUSTFLAGS. */
const SCRIPTS =
  /\.(sh|bash|zsh|ps1|mk|ya?ml)$|(^|\/)(\.envrc|\.?justfile|(gnu)?makefile(\.toml)?)$|(^|[/.])(docker|container)file(\.[\w.-]+)?$/i;
const DEPENDENCY_TABLE = /^\s*\[([^\]\n]+\.)?(dev-|build-)?dependencies[\].]/m;

function fence(language: string, text: string): string | undefined {
  if (/^(rust|rs)$/.test(language)) return 'snippet.rs';
  if (language === '' && /^\s*(use \w+::.*[;{]|extern crate \w+;)\s*$/m.test(text)) return 'snippet.rs';
  const isToml = /^(toml|)$/.test(language);
  if (isToml && DEPENDENCY_TABLE.test(text) && !/^\s*\[(tool\.|project\])/m.test(text)) return 'Cargo.toml';
  if (!text.includes('-Z')) return undefined;
  if (isToml && /^\s*rust(doc)?flags\s*=/m.test(text)) return '.cargo/config.toml';
  return text.includes('FLAGS') ? 'snippet.sh' : undefined;
}

export const rust: Ecosystem = {
  id: 'crates',
  title: 'the crate registry',
  reads: (file) => OWN_FILES.test(file) || SCRIPTS.test(file),
  fence,
  programs: /cargo|rustc|rustdoc/,
  watches: [
    '**/{Cargo.toml,Cargo.lock,rust-toolchain,rust-toolchain.toml}',
    '**/.cargo/{config,config.toml}',
  ],
  popular: async () => (await import('./names')).popularCrates().ranked,
  normalise: (name) => name.toLowerCase(),
  load: () => import('./resolver'),
  deep: [{ files: /\.rs$/, starts: 'compiler', load: () => import('./compiler') }],
};
