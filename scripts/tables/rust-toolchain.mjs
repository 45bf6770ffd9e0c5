// Regenerates the table of Rust's standard modules and of the `-Z` flags of rustc.
// Usage: node scripts/tables/rust-toolchain.mjs TOOLCHAIN...
// Each is a rustup toolchain with its rust-docs component; the last must be a nightly.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const TABLE = 'server/languages/rust/deps/data/rust-toolchain.json';
const CRATES = ['std', 'core', 'alloc'];
/** Their content depends on the target, or is not an interface. */
const VARYING = /::(os|arch|intrinsics|prelude::\w+|simd)$/;
/** What the documentation of a 64-bit Linux toolchain does not show. */
const UNDOCUMENTED = {
  std: ['rt'],
  core: ['panicking', 'unicode'],
  'std::sync::atomic': ['AtomicI128', 'AtomicU128'],
  'core::sync::atomic': ['AtomicI128', 'AtomicU128'],
};

const rustc = (toolchain, ...args) => execFileSync('rustc', [`+${toolchain}`, ...args], { encoding: 'utf8' });
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Public items that the documentation leaves out, such as `std::collections::Bound`. */
function hiddenItems(folder, page) {
  const link = /class="src" href="([^"#]+)/.exec(page)?.[1];
  if (!link || !existsSync(path.join(folder, link))) return [];
  const source = readFileSync(path.join(folder, link), 'utf8').replace(
    /<a href=#\d+[^>]*>\d+<\/a>|<[^>]+>/g,
    '',
  );
  const items = captures(source, /^#\[doc\(hidden\)\][^]*?^pub (use [^;]+|[\w ]+)/gm);
  return items.flatMap((item) =>
    item.startsWith('use ') ? captures(item, /(\w+)\s*(?:[,}]|$)/g) : item.trim().split(' ').at(-1),
  );
}

function readModule(folder, name, modules) {
  const page = readFileSync(path.join(folder, 'index.html'), 'utf8');
  if (VARYING.test(name) || /<code>pub use [^;]*::\*;/.test(page)) return;
  const members = (modules[name] ??= new Set(UNDOCUMENTED[name]));
  for (const member of [...captures(page, /id="reexport\.(\w+)/g), ...hiddenItems(folder, page)])
    members.add(member);
  for (const entry of readdirSync(folder)) {
    const [, kind, item] = /^(\w+)\.(\w+)\.html$/.exec(entry) ?? [];
    const index = path.join(folder, entry, 'index.html');
    if (item && !/keyword|primitive|attribute/.test(kind)) members.add(item);
    if (kind === 'enum') {
      const variants = captures(readFileSync(path.join(folder, entry), 'utf8'), /id="variant\.(\w+)"/g);
      modules[`${name}::${item}`] = new Set([...(modules[`${name}::${item}`] ?? []), ...variants]);
    } else if (existsSync(index) && !readFileSync(index, 'utf8').includes('http-equiv="refresh"')) {
      members.add(entry);
      readModule(path.join(folder, entry), `${name}::${entry}`, modules);
    }
  }
}

const toolchains = process.argv.slice(2);
const modules = {};
for (const toolchain of toolchains) {
  const docs = path.join(rustc(toolchain, '--print', 'sysroot').trim(), 'share/doc/rust/html');
  for (const crate of CRATES) readModule(path.join(docs, crate), crate, modules);
}
const nightly = toolchains.at(-1);
const flags = captures(rustc(nightly, '-Z', 'help'), /^\s*-Z\s+([\w-]+)=/gm);

const joined = (names) => [...names].sort().join(' ');
const [, newest, date] = /(\d+\.\d+).* ([\d-]+)\)/.exec(rustc(nightly, '--version'));
const table = {
  newest,
  date,
  flags: joined(flags),
  modules: Object.fromEntries(
    Object.keys(modules)
      .sort()
      .map((name) => [name, joined(modules[name])]),
  ),
};
writeFileSync(TABLE, `${JSON.stringify(table, null, 1)}\n`);
