import { parseJson } from '../../../platform/files';
import { normalise } from './names';

/** The locked versions of each distribution, by its normalised name. */
export type Versions = Map<string, string[]>;

/** Tools write these files in one layout, and a TOML parser takes long over their thousands of hashes. */
export function readTomlLock(text: string): Versions {
  const versions: Versions = new Map();
  const packages = /^\[\[packages?\]\]\s+(?:\w+ = .*\s+)*?name = "(.+)"\s+(?:version = "(.+)")?/gm;
  for (const [, name = '', version = ''] of text.matchAll(packages))
    versions.set(normalise(name), [...(versions.get(normalise(name)) ?? []), version]);
  return versions;
}

export function readPipfileLock(text: string): Versions {
  const { _meta, ...categories } = Object(parseJson(text)) as Record<string, unknown>;
  const entries = Object.values(categories).flatMap((category) =>
    Object.entries(Object(category) as Record<string, { version?: unknown } | null>),
  );
  return new Map(
    entries.map(([name, entry]) => [normalise(name), [String(entry?.version).replace(/^=+/, '')]]),
  );
}
