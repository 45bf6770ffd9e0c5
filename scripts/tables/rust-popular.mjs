// Regenerates the list of popular crates.
// Usage: node scripts/tables/rust-popular.mjs CARGO_LOCK...
// docs/internals/languages.md names the projects whose lockfiles were given. The crates that most of them lock come first.
import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'smol-toml';

const TABLE = 'server/languages/rust/deps/data/rust-popular.txt';

const counts = new Map();
for (const file of process.argv.slice(2)) {
  // The one package without a source, in a published crate's lockfile, is that crate.
  const published = parse(readFileSync(file, 'utf8')).package.filter(({ source = 'registry+' }) =>
    source.startsWith('registry+'),
  );
  for (const name of new Set(published.map((one) => one.name))) counts.set(name, (counts.get(name) ?? 0) + 1);
}
const ranked = [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b, 'en'));
writeFileSync(TABLE, ranked.map(([name]) => `${name}\n`).join(''));
