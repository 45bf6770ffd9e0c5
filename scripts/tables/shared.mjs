// Helpers of the table generators.
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';

/** Imports one of the product's TypeScript modules, so that a table is read as the product reads code. */
export function importSource(file) {
  const { outputFiles } = buildSync({
    entryPoints: [file],
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** The files under a folder, as `/` paths from it. */
export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, '/'));
}

export const words = (names) => [...new Set(names)].sort().join(' ');

/** An object with sorted keys, from a map and a function of each value. */
export function sortedObject(map, convert = words) {
  return Object.fromEntries([...map.keys()].sort().map((key) => [key, convert(map.get(key))]));
}

export function writeTable(ecosystem, name, table) {
  writeFileSync(
    `server/languages/${ecosystem}/deps/data/${name}.json`,
    `${JSON.stringify(table, null, 1)}\n`,
  );
}
