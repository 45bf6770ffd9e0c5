// Whether a change adds, moves or removes the project's dependencies.
import { readJson } from '../formats/json';
import { readToml } from '../formats/toml';
import type { DataNode } from '../formats/tree';
import type { ChangedFile } from '../protocol/replay';
import { inertByName, isPackageList } from './files';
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

function entriesBelow(node: DataNode | undefined, keys: string[] = []): string[] {
  if (node?.value !== undefined)
    return keys.some((key) => DEPENDENCY_KEY.test(key)) ? [JSON.stringify([...keys, node.value])] : [];
  return [
    ...(node?.items ?? []).flatMap((item) => entriesBelow(item, keys)),
    ...(node?.entries ?? []).flatMap((entry) => entriesBelow(entry.node, [...keys, entry.key])),
  ];
}

/** In a lockfile or a build script, any line but a comment may decide what is installed. */
function entriesIn(file: string, text = ''): string[] {
  if (MANIFEST.test(file))
    return entriesBelow((file.endsWith('.json') ? readJson(text) : readToml(text)).root);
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
