import { parseJson } from '../../../platform/files';
import { grouped } from '../../../formats/maps';
import { normalise } from './names';

/** The locked versions of each distribution, by its normalised name. */
export type Versions = Map<string, string[]>;

/** Tools write these files in one layout, and a TOML parser takes long over their thousands of hashes. */
export function readTomlLock(text: string): Versions {
  const packages = text.matchAll(
    /^\[\[packages?\]\]\s+(?:\w+ = .*\s+)*?name = "(.+)"\s+(?:version = "(.+)")?/gm,
  );
  return grouped(Array.from(packages, ([, name = '', version = '']) => [normalise(name), version]));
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
