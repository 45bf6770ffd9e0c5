import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Packages whose data ships in dist/data although none of their code is bundled. */
const DATA_SOURCES = ['node_modules/npm-high-impact'];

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
  writeFileSync(file, `${[heading, ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
