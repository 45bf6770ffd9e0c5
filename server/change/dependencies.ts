// Whether a change adds, moves or removes the project's dependencies.
import { readJson } from '../formats/json';
import { readToml } from '../formats/toml';
import type { DataNode } from '../formats/tree';
import type { ChangedFile } from '../protocol/replay';
import { inertByName, isPackageList } from './files';
import { withoutReleases } from './hunks/inert';
import { surplus } from './lists';
import type { Change } from './tree';

const MANIFEST = /(^|\/)(package\.json|(pyproject|Cargo)\.toml)$/;
const BUILD_FILE = /(^|\/)(pom\.xml|build\.gradle(\.kts)?|[\w-]+\.versions\.toml|setup\.(py|cfg)|Pipfile)$/;
const DEPENDENCY_KEY = /dependenc|^(overrides|resolutions|patch)$/i;

export interface DependencyChange {
  path: string;
  /** False if the file only gains entries, which can't break a test that passed. */
  altersOld: boolean;
}

/** Each value of a manifest, after the keys that lead to it. */
function valuesIn(file: string, text: string): string[][] {
  const below = (node: DataNode | undefined, keys: string[]): string[][] =>
    node?.value === undefined
      ? [
          ...(node?.items ?? []).flatMap((item) => below(item, keys)),
          ...(node?.entries ?? []).flatMap((entry) => below(entry.node, [...keys, entry.key])),
        ]
      : [[...keys, String(node.value)]];
  return below((file.endsWith('.json') ? readJson(text) : readToml(text)).root, []);
}

const isDependency = (entry: string[]): boolean => entry.slice(0, -1).some((key) => DEPENDENCY_KEY.test(key));

/** A text that is the same for two versions of a manifest that differ only in dependencies and release numbers. */
export function withoutDependencies(file: string, text = ''): string {
  const rest = MANIFEST.test(file)
    ? JSON.stringify(valuesIn(file, text).filter((entry) => !isDependency(entry)))
    : text;
  return withoutReleases(rest);
}

/** In a lockfile or a build script, any line but a comment may decide what is installed. */
function entriesIn(file: string, text = ''): string[] {
  if (MANIFEST.test(file))
    return valuesIn(file, text)
      .filter(isDependency)
      .map((entry) => JSON.stringify(entry));
  const lines = text.split('\n').map((line) => line.trim().replace(/,$/, ''));
  return lines.filter((line) => /\w/.test(line) && !/^(#|\/\/|<!--)/.test(line));
}

export async function dependencyChanges(
  { base, candidate }: Pick<Change, 'base' | 'candidate'>,
  changes: ChangedFile[],
): Promise<DependencyChange[]> {
  const found: DependencyChange[] = [];
  for (const { path } of changes) {
    const listsPackages = isPackageList(path) || MANIFEST.test(path) || BUILD_FILE.test(path);
    // The packages of the documentation, a sample or a fixture are not those that the tests run with.
    if (!listsPackages || inertByName(path, true) || /(^|\/)_*(examples?|fixtures?|testdata)_*\//.test(path))
      continue;
    const [before, after] = [
      entriesIn(path, await base.read(path)),
      entriesIn(path, await candidate.read(path)),
    ];
    const altersOld = surplus(before, after).length > 0;
    if (altersOld || after.length > before.length) found.push({ path, altersOld });
  }
  return found;
}
