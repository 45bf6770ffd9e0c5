// Regenerates the table of compiler flags.
// Usage: node scripts/tables/c-flags.mjs PATH...
// Each path is a gcc or clang executable, or GCC's manual page, which lists the options of every target. The bundled
// table is from GCC 7, 12 and 16 and Clang 9, 13, 17 and 23, so that removed flags are in it too.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { importSource, words, writeTable } from './shared.mjs';

const { nameOf } = await importSource('server/languages/c/deps/flags/spelling.ts');
const output = (program, ...args) =>
  spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 26 }).stdout;
const firstWords = (text) => text.match(/(?<=^\s*)-[\w+=:.-]+/gm) ?? [];

function fromManual(file) {
  const text = readFileSync(file, 'utf8')
    .replaceAll('\\-', '-')
    .replace(/\\&|\\s[-+]?\d/g, '');
  // Italics are placeholders, and only the option summary and the headings are free of negative examples.
  const listed = text.slice(
    text.indexOf('Option Summary'),
    text.indexOf('Options Controlling the Kind of Output', text.indexOf('zSeries Options')),
  );
  const headings = text.match(/^\.IX Item .*/gm).join('\n');
  return `${listed}\n${headings}`.replace(/\\f[BIRP]/g, ' ').match(/(?<=[\s"])--?[a-zA-Z][\w+=:.-]*/g);
}

/** Clang's help leaves out aliases, so the driver is asked about each likely string in its library. */
function unlistedIn(clang) {
  const folder = path.join(path.dirname(clang), '..', 'lib');
  const library = readdirSync(folder).find((name) => name.startsWith('libclang-cpp.so'));
  const strings = library ? readFileSync(path.join(folder, library), 'latin1') : '';
  const likely = [...new Set(strings.match(/(?<=\0-?)[fm][a-zA-Z\d+-]{2,60}=?(?=\0)/g))].map(
    (name) => `-${name}`,
  );
  const { stderr } = spawnSync(clang, ['-###', '-xc', '-', ...likely, '-ferror-limit=0'], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  const refused = new Set(stderr.match(/(?<=unknown argument:? ')[^']+/g));
  return refused.size > 0 ? likely.filter((flag) => !refused.has(flag)) : [];
}

function fromClang(clang) {
  const values = (option) =>
    output(clang, `--autocomplete=${option}`)
      .split(/\s+/)
      .map((value) => option + value);
  const completions = ['-', '-W'].flatMap((start) => firstWords(output(clang, `--autocomplete=${start}`)));
  return [
    ...completions,
    ...firstWords(output(clang, '--help-hidden')),
    ...unlistedIn(clang),
    ...values('-std='),
    '-Weverything',
  ];
}

const fromGcc = (gcc) => [
  ...firstWords(output(gcc, '--completion=-')),
  ...firstWords(output(gcc, '--help', '-v')),
];

const flags = process.argv
  .slice(2)
  .flatMap((source) =>
    (source.endsWith('.1') ? fromManual : /clang[^/]*$/.test(source) ? fromClang : fromGcc)(source),
  )
  .map((flag) => flag.replace(/\.+$/, ''));
const valuesOf = (option) =>
  words(flags.flatMap((flag) => (flag.startsWith(option) && flag.slice(option.length)) || []));
const names = new Set(flags.filter((flag) => /^-[-fWmg]/.test(flag)).map(nameOf));

writeTable('c', 'c-flags', {
  // GCC also takes --name for -fname, --warn-name for -Wname and --machine-name for -mname.
  names: words(
    [...names].filter(
      (name) =>
        (!/^--(warn|machine|debug|no)-/.test(name) && !names.has(name.replace(/^--/, '-f'))) ||
        !name.startsWith('--'),
    ),
  ),
  standards: valuesOf('-std='),
  sanitizers: valuesOf('-fsanitize='),
});
