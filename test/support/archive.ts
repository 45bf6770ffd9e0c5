import fs from 'node:fs';
import path from 'node:path';

/** A case: `key: value` lines, then files that each start with `-- path --`. */
export function readArchive(file: string) {
  const headers: [string, string][] = [];
  const files: Record<string, string> = {};
  let current: string | undefined;
  for (const line of fs.readFileSync(file, 'utf8').split(/(?<=\n)/)) {
    const opening = /^-- (.+) --\n$/.exec(line);
    const header = /^([a-z]+): (.*)/.exec(line);
    if (opening) files[(current = opening[1])] = '';
    else if (current !== undefined) files[current] += line;
    else if (header) headers.push([header[1], header[2].trim()]);
  }
  const values = (key: string) => headers.filter(([name]) => name === key).map(([, value]) => value);
  const filesUnder = (prefix: string) =>
    Object.fromEntries(
      Object.entries(files).flatMap(([name, text]) =>
        name.startsWith(prefix) ? [[name.slice(prefix.length), text]] : [],
      ),
    );
  return {
    name: path.basename(file, '.txtar'),
    values,
    value: (key: string) => values(key).at(0),
    filesUnder,
  };
}

export type Archive = ReturnType<typeof readArchive>;

/** The cases of the tier that is being run: one that needs more than Node.js and git belongs to the full tier. */
export function casesOfTier(folder: string) {
  const isFull = process.env.PROBATIVE_TEST_TIER === 'full';
  return archivesIn(folder).filter((archive) => (archive.value('needs') !== undefined) === isFull);
}

export function archivesIn(folder: string) {
  const names = fs.readdirSync(folder).filter((name) => name.endsWith('.txtar'));
  return names.map((name) => readArchive(path.join(folder, name)));
}
