// Regenerates the table of the JDK's classes and their static members.
// Usage: node scripts/tables/jdk.mjs NEWEST_JDK JDK_8
// The newest JDK's lib/ct.sym describes every release since 8. JDK 8's rt.jar adds the java.* classes that its
// documentation left out.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { readClassFile } from './class-file.mjs';
import { sortedObject, words, writeTable } from './shared.mjs';

const [newestJdk, jdk8] = process.argv.slice(2);
const entriesOf = (...parts) => Object.entries(unzipSync(readFileSync(path.join(...parts))));

const classes = new Map();
function add(entry, bytes, release) {
  const name = entry.replaceAll('/', '.');
  if (/\$\d|-info$/.test(name)) return;
  const { parents, exported } = readClassFile(bytes);
  const known = classes.get(name) ?? { parents: [], statics: [], last: 0 };
  classes.set(name, {
    parents: [...known.parents, ...parents],
    statics: [...known.statics, ...exported],
    last: Math.max(known.last, release),
  });
}

// An entry is RELEASES/MODULE/CLASS.sig, with each release as one digit of base 36.
for (const [entry, bytes] of entriesOf(newestJdk, 'lib', 'ct.sym')) {
  const [, releases, name] = /^(\w+)\/[^/]+\/(.+)\.sig$/.exec(entry) ?? [];
  if (name) add(name, bytes, parseInt(releases.at(-1), 36));
}
const documented = new Set([...classes.keys()].map((name) => name.replace(/\.[^.]+$/, '')));
for (const [entry, bytes] of entriesOf(jdk8, 'jre', 'lib', 'rt.jar')) {
  const [, name, folder] = /^((java\/.+)\/[^/]+)\.class$/.exec(entry) ?? [];
  if (name && !documented.has(folder.replaceAll('/', '.'))) add(name, bytes, 8);
}

const newest = Math.max(...[...classes.values()].map(({ last }) => last));
const nesting = new Set(
  [...classes.keys()].filter((name) => name.includes('$')).map((name) => name.replace(/\$[^$]+$/, '')),
);
/** A parent is only worth its place if something can be inherited from it. */
function passesOn(name) {
  const known = classes.get(name);
  return (
    known !== undefined && (known.statics.length > 0 || nesting.has(name) || known.parents.some(passesOn))
  );
}

const packages = new Map();
for (const [name, { parents, statics, last }] of classes) {
  const [, packageName, className] = /^(.+)\.([^.]+)$/.exec(name);
  const row = [
    ...statics,
    ...parents.filter(passesOn).map((parent) => `^${parent}`),
    ...(last < newest ? [`@${last}`] : []),
  ];
  packages.set(packageName, (packages.get(packageName) ?? new Map()).set(className, row));
}
writeTable('java', 'jdk', { newest, packages: sortedObject(packages, (rows) => sortedObject(rows, words)) });
