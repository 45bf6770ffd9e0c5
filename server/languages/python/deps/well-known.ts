import { readFileSync } from 'node:fs';
import { assetPath } from '../../../platform/paths';
import { normalise } from '../formats/names';

interface WellKnown {
  /** Normalised names, the most downloaded first. */
  ranked: string[];
  /** Each distribution's top-level import names. */
  imports: Map<string, string[]>;
  /** For an import name, the distributions that have it, the most downloaded first. */
  providers: Map<string, string[]>;
}

/** Stands for a distribution in `providers` when an application or the operating system supplies the module. */
export const HOST = '(host)';

/** Only this many of the most downloaded distributions are ever named as what an import needs. */
const VERY_POPULAR = 1000;

let table: WellKnown | undefined;

function rowsOf(file: string): string[][] {
  const lines = readFileSync(assetPath('data', file), 'utf8').split(/\r?\n/);
  return lines.filter((line) => line && !line.startsWith('#')).map((line) => line.split(' '));
}

export function wellKnown(): WellKnown {
  if (table) return table;
  const [popular, supplement] = [rowsOf('python-distributions.txt'), rowsOf('python-supplement.txt')];
  const imports = new Map<string, string[]>();
  for (const [name = '', ...modules] of [...popular, ...supplement]) {
    const spelled = modules.map((module) => (module === '=' ? name.replaceAll('-', '_') : module));
    imports.set(name, [...(imports.get(name) ?? []), ...spelled]);
  }
  const providers = new Map<string, string[]>();
  for (const [name, modules] of imports) {
    for (const module of new Set(modules)) providers.set(module, [...(providers.get(module) ?? []), name]);
  }
  return (table = { ranked: popular.map(([name = '']) => name), imports, providers });
}

/** The supplement's distributions have no rank, and count too. */
export const isVeryPopular = (distribution: string): boolean =>
  wellKnown().ranked.indexOf(distribution) < VERY_POPULAR;

/** Whether the table or the name itself says that the distribution has this top-level module. */
export function provides(distribution: string, module: string): boolean {
  return (
    distribution === normalise(module) || (wellKnown().imports.get(distribution)?.includes(module) ?? false)
  );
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
  const modules = wellKnown().imports.get(distribution) ?? [];
  const own = modules.filter((module) => normalise(module) === distribution);
  return (own.length > 0 ? own : modules).slice(0, 1);
}
