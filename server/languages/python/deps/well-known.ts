import { readFileSync } from 'node:fs';
import { assetPath } from '../../../platform/paths';
import { remember } from '../../../formats/maps';
import { normalise } from '../formats/names';

/** Stands for a distribution in `providers` when an application or the operating system supplies the module. */
export const HOST = '(host)';

/** Only this many of the most downloaded distributions are ever named as what an import needs. */
const VERY_POPULAR = 1000;

/** Remembers the answer for each word. */
function remembered<T>(find: (word: string) => T): (word: string) => T {
  const answers = new Map<string, T>();
  return (word) => remember(answers, word, () => find(word));
}

const POPULAR = 'python-distributions.txt';

/** Each line has a distribution's normalised name and its top-level import names, with a space around every word. */
const textOf = remembered((file) =>
  `\n${readFileSync(assetPath('data', file), 'utf8')}\n`.replace(/\r?\n/g, ' \n '),
);

/** The lines that hold a word. An edit asks about few names, for which a search is much quicker than an index. */
function rowsWith(word: string): string[][] {
  const rows: string[][] = [];
  for (const text of [POPULAR, 'python-supplement.txt'].map(textOf))
    for (let at = text.indexOf(` ${word} `); at >= 0; at = text.indexOf(` ${word} `, at + 1))
      rows.push(text.slice(text.lastIndexOf('\n', at), text.indexOf('\n', at)).trim().split(' '));
  return rows.filter(([name]) => name && name !== '#');
}

let ranked: string[] | undefined;

/** Normalised names, the most downloaded first. */
export const rankedDistributions = (): string[] =>
  (ranked ??= textOf(POPULAR).match(/(?<=\n )[^\s#]+/g) ?? []);

/** The supplement's distributions have no rank, and count too. */
export const isVeryPopular = (distribution: string): boolean =>
  rankedDistributions().indexOf(distribution) < VERY_POPULAR;

/** A distribution's top-level import names, or undefined if the tables lack it. */
export const modulesOf = remembered((distribution) => {
  const rows = rowsWith(distribution).filter(([name]) => name === distribution);
  const spelled = (module: string): string => (module === '=' ? distribution.replaceAll('-', '_') : module);
  return rows.length > 0 ? rows.flatMap(([, ...modules]) => modules.map(spelled)) : undefined;
});

/** The distributions that have this import name, the most downloaded first. */
export const providersOf = remembered((module) => {
  const names = new Set([...rowsWith(module).map(([name = '']) => name), module.replaceAll('_', '-')]);
  const placeOf = remembered((name) => textOf(POPULAR).indexOf(`\n ${name} `) + 1 || Number.MAX_SAFE_INTEGER);
  return [...names]
    .filter((name) => modulesOf(name)?.includes(module))
    .sort((a, b) => placeOf(a) - placeOf(b));
});

/** Whether the table or the name itself says that the distribution has this top-level module. */
export function provides(distribution: string, module: string): boolean {
  return distribution === normalise(module) || (modulesOf(distribution)?.includes(module) ?? false);
}

/** Whether the module is a part of the distribution's name, as namespaces and most short names are. */
export function isNamedAfter(distribution: string, module: string): boolean {
  const bare = (name: string): string => name.replace(/^py(thon)?\d?|py(thon)?\d?$|\d+$/g, '');
  const wanted = bare(module.toLowerCase().replaceAll('_', ''));
  const words = distribution.split('-');
  const runs = words.flatMap((_, from) =>
    words.slice(from).map((__, more) => words.slice(from, from + more + 1).join('')),
  );
  return wanted !== '' && runs.some((run) => bare(run) === wanted);
}

/** The module to suggest in an import for a distribution: the one that is named like it, else its first. */
export function importNames(distribution: string): string[] {
  const modules = modulesOf(distribution) ?? [];
  const own = modules.filter((module) => normalise(module) === distribution);
  return (own.length > 0 ? own : modules).slice(0, 1);
}
