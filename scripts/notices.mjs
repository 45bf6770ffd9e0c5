import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Packages whose data ships in dist/data although none of their code is bundled. */
const DATA_SOURCES = ['node_modules/npm-high-impact'];

/** Where the names in the other tables of dist/data come from. docs/internals/languages.md says how each was made. */
const TABLE_CREDITS = `The tables of names hold facts taken from:

- GuardDog, by Datadog (Apache-2.0), with Hugo van Kemenade's Top PyPI Packages
- typeshed (Apache-2.0), stdlib-list (MIT) and pigar (BSD-3-Clause)
- the bills of materials of Spring Boot and Quarkus (Apache-2.0)
- Node.js and @types/node, CPython, Go, Rust, OpenJDK, GCC and Clang`;

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(
    readFileSync(path.join(folder, 'package.json'), 'utf8'),
  );
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice|third.?party)/i.test(entry.name))
    .map((entry) => readFileSync(path.join(folder, entry.name), 'utf8').trim());
  const credit = author ? `By ${author.name ?? author}` : '';
  return [`${name} ${version} (${license ?? 'see below'})`, ...(texts.length > 0 ? texts : [credit])].join(
    '\n\n',
  );
}

/** Writes the licence of every package that esbuild's metafiles show in a bundle. */
export function writeNotices(file, metafiles) {
  const folders = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const notices = new Set([...new Set([...folders, ...DATA_SOURCES])].map(noticeOf).sort());
  const heading = 'Probative includes the following work of others.';
  writeFileSync(file, `${[heading, TABLE_CREDITS, ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
