// Regenerates the table of Go's standard packages and their exported names.
// Usage: node scripts/tables/go-standard.mjs GOROOT...
// The sources cover every platform and experiment, and api/, where a GOROOT has it, every earlier release.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { filesUnder, importSource, sortedObject, writeTable } from './shared.mjs';

const { scanSource } = await importSource('server/languages/go/deps/source.ts');
const NOT_IMPORTABLE = /^(cmd|vendor|builtin)\/|(^|\/)(testdata\/|_)|_test\.go$/;

/** A file's package name, and every capitalised name outside its braces: all that it exports, and a few more. */
function declarationsIn(text) {
  const outside = [];
  let depth = 0;
  for (const piece of scanSource(text).code.split(/([{}])/)) {
    if (piece === '{') depth += 1;
    else if (piece === '}') depth = Math.max(0, depth - 1);
    else if (depth === 0) outside.push(piece);
  }
  const code = outside.join(' ').replace(/^func\s*\([^()]*\)\s*[\p{L}\d_]+/gmu, '');
  return {
    packageName: /\bpackage\s+([\p{L}\d_]+)/u.exec(code)?.[1],
    names: code.match(/(?<![\p{L}\d_.])\p{Lu}[\p{L}\d_]*/gu) ?? [],
  };
}

const packages = new Map();
const add = (name, members) => packages.set(name, [...(packages.get(name) ?? []), ...members]);
let newest = 0;

for (const root of process.argv.slice(2)) {
  const read = (...parts) => readFileSync(path.join(root, ...parts), 'utf8');
  newest = Math.max(newest, Number(/^go1\.(\d+)/.exec(read('VERSION'))[1]));
  for (const file of filesUnder(path.join(root, 'src'))) {
    if (!/\/.*\.go$/.test(file) || NOT_IMPORTABLE.test(file)) continue;
    const { packageName, names } = declarationsIn(read('src', file));
    if (packageName !== 'main') add(path.posix.dirname(file), /(^|\/)internal\//.test(file) ? [] : names);
  }
  const lists = existsSync(path.join(root, 'api')) ? filesUnder(path.join(root, 'api')) : [];
  const promised = lists.flatMap((list) => [
    ...read('api', list).matchAll(/^pkg ([\w/]+)(?: \(.*?\))?, (?:func|type|const|var) (\w+)/gm),
  ]);
  for (const [, name, member] of promised) packages.get(name)?.push(member);
}

writeTable('go', 'go-standard', { newest, packages: sortedObject(packages) });
