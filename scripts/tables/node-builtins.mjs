// Regenerates the table of Node.js's modules and their members.
// Usage: node scripts/tables/node-builtins.mjs PATH...
// Each path is a `node` executable or a folder of @types/node. Give old and new releases of both: the types add
// what other platforms have, and what the newest of both lack is recorded as gone.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

const TABLE = 'server/languages/javascript/deps/data/node-builtins.json';
/** Older releases leave these out of `builtinModules`. */
const PREFIX_ONLY = ['node:sea', 'node:sqlite', 'node:test', 'node:test/reporters'];

const DEBUGGER_FILES = /^(node-inspect|v8\/tools)\//;

/** Runs inside each release, so it keeps to old syntax. */
function printMembers(extra) {
  const modules = {};
  for (const name of require('module').builtinModules.concat(extra)) {
    try {
      const members = new Set();
      const ends = [null, Object.prototype, Function.prototype];
      for (let owner = require(name); !ends.includes(owner); owner = Object.getPrototypeOf(owner))
        Object.getOwnPropertyNames(owner).forEach((member) => members.add(member));
      modules[name] = Array.from(members);
    } catch (error) {
      console.error(name, error.code);
    }
  }
  console.log(JSON.stringify({ major: parseInt(process.versions.node), modules }));
}

function readRelease(executable) {
  const program = `(${printMembers})(${JSON.stringify(PREFIX_ONLY)})`;
  return JSON.parse(execFileSync(executable, ['-e', program], { stdio: ['ignore', 'pipe', 'ignore'] }));
}

function readTypes(folder) {
  const checker = ts.createProgram([path.join(folder, 'index.d.ts')], { types: [] }).getTypeChecker();
  const modules = {};
  for (const module of checker.getAmbientModules()) {
    const target = checker.resolveExternalModuleSymbol(module);
    const members = [
      ...[module, target].flatMap((symbol) => (symbol.exports ? checker.getExportsOfModule(symbol) : [])),
      ...checker.getTypeOfSymbol(target).getProperties(),
    ];
    modules[JSON.parse(module.name)] = members.map(({ name }) => name);
  }
  return { major: parseInt(JSON.parse(readFileSync(path.join(folder, 'package.json'))).version), modules };
}

const bare = (name) => name.replace(/^node:/, '');

function membersIn(sources, module) {
  const names = sources.flatMap(({ modules }) => [
    ...(modules[module] ?? []),
    ...(modules[`node:${module}`] ?? []),
  ]);
  return new Set(names.filter((name) => /^[A-Za-z$][\w$]*$/.test(name)));
}

const byAge = (a, b) => a.major - b.major;
const paths = process.argv.slice(2);
const releases = paths
  .filter((one) => statSync(one).isFile())
  .map(readRelease)
  .sort(byAge);
const types = paths
  .filter((one) => statSync(one).isDirectory())
  .map(readTypes)
  .sort(byAge);
const everything = [...releases, ...types];
const names = new Set(
  everything.flatMap(({ modules }) => Object.keys(modules)).filter((name) => !DEBUGGER_FILES.test(name)),
);

const rows = [...new Set([...names].map(bare))].sort().map((module) => {
  const current = membersIn([releases.at(-1), types.at(-1)], module);
  const gone = current.size > 0 ? [...membersIn(releases, module)].filter((name) => !current.has(name)) : [];
  const members = [...membersIn(everything, module)].filter((name) => !gone.includes(name));
  const row = {
    needsPrefix: !names.has(module) || undefined,
    members: members.sort().join(' '),
    gone: gone.sort().join(' ') || undefined,
  };
  return `${JSON.stringify(module)}: ${JSON.stringify(row)}`;
});
const majors = (sources) => sources.map(({ major }) => major).join(', ');
const source = `Node.js ${majors(releases)} and @types/node ${majors(types)}, read by scripts/tables/node-builtins.mjs`;
writeFileSync(
  TABLE,
  `{"source": "${source}", "newest": ${releases.at(-1).major}, "modules": {\n${rows.join(',\n')}\n}}\n`,
);
