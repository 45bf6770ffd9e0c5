import { parseJson } from '../../../../platform/files';
import type { Project } from '../../../../deps/project/project';
import { normalise } from '../names';

type Versions = Map<string, string[]>;

/** Tools write these files in one layout, and a TOML parser takes long over their thousands of hashes. */
function readTomlLock(text: string): Versions {
  const versions: Versions = new Map();
  const packages = /^\[\[packages?\]\]\s+(?:\w+ = .*\s+)*?name = "(.+)"\s+(?:version = "(.+)")?/gm;
  for (const [, name = '', version = ''] of text.matchAll(packages))
    versions.set(normalise(name), [...(versions.get(normalise(name)) ?? []), version]);
  return versions;
}

function readPipfileLock(text: string): Versions {
  const { _meta, ...categories } = Object(parseJson(text)) as Record<string, unknown>;
  const entries = Object.values(categories).flatMap((category) =>
    Object.entries(Object(category) as Record<string, { version?: unknown } | null>),
  );
  return new Map(
    entries.map(([name, entry]) => [normalise(name), [String(entry?.version).replace(/^=+/, '')]]),
  );
}

/** The lockfiles in `folder` and above it, nearest first. Use it through `memo`. */
export function locksOver(project: Project, folder: string): { file: string; versions: Versions }[] {
  return project
    .inAndAbove(folder, 'uv.lock', 'poetry.lock', 'pdm.lock', 'pylock.toml', 'Pipfile.lock')
    .map((file) => ({
      file,
      versions:
        project.parsed(file, file.endsWith('Pipfile.lock') ? readPipfileLock : readTomlLock) ??
        new Map<string, string[]>(),
    }));
}
