import { parseJson } from '../../../platform/files';
import { grouped } from '../../../formats/maps';
import { binariesOf } from './package-json';

export interface Lock {
  /** The locked versions of each package, under its real name. */
  versions: Map<string, string[]>;
  binaries: Set<string>;
}

type NpmEntries = Record<string, { name?: string; version?: string; bin?: unknown } | null>;

function lockOf(releases: (readonly [name?: string, version?: string])[], binaries: string[] = []): Lock {
  const versions = grouped(releases.flatMap(([name, version]) => (name && version ? [[name, version]] : [])));
  return { versions, binaries: new Set(binaries) };
}

function readNpmLock(text: string): Lock {
  const { packages, dependencies } = (parseJson(text) ?? {}) as {
    packages?: NpmEntries;
    dependencies?: NpmEntries;
  };
  const entries = Object.entries(packages ?? dependencies ?? {}).filter(
    ([place]) => !packages || place.includes('node_modules/'),
  );
  const named = entries.map(([place, entry]) => ({
    ...entry,
    name: String(entry?.name ?? place.replace(/^.*node_modules\//, '')),
  }));
  return lockOf(
    named.map(({ name, version }) => [name, version]),
    named.flatMap(({ name, bin }) => binariesOf(name, bin)),
  );
}

/** These files run to megabytes, and a pattern finds their keys many times faster than a YAML parser. */
function readerOf(release: RegExp): (text: string) => Lock {
  return (text) => lockOf(Array.from(text.matchAll(release), ([, name, version]) => [name, version]));
}

/** By file name. */
export const LOCK_READERS: Record<string, (text: string) => Lock> = {
  'package-lock.json': readNpmLock,
  'npm-shrinkwrap.json': readNpmLock,
  'pnpm-lock.yaml': readerOf(/^ {2}['"]?\/?((?:@[\w.-]+\/)?[\w.-]+)[@/](\d+\.\d+\.\d+[\dA-Za-z.+-]*)/gm),
  'yarn.lock': readerOf(
    /^"?(?:[^\s"]+@npm:(?=[@a-z][^\s"]*@))?((?:@[\w.-]+\/)?[\w.-]+)@.*\r?\n +version:? "?([^\s"]+)/gm,
  ),
  'bun.lock': readerOf(/: \["((?:@[\w.-]+\/)?[\w.-]+)@(\d[^"]*)"/g),
  'deno.lock': readerOf(/^ +"((?:@[\w.-]+\/)?[\w.-]+)@(\d+\.\d+\.\d+[\dA-Za-z.+-]*)[^"]*": \{/gm),
};
