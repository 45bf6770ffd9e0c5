import path from 'node:path';
import type { Change, Tree } from '../../../change/tree';
import type { Doubt } from '../../../lab/language';
import { readText } from '../../../platform/files';
import { readTomlLock } from '../formats/lockfiles';
import { normalise } from '../formats/names';
import { readerByName } from '../formats/readers';
import { readRequirementsFile } from '../formats/requirements-file';
import { MANIFEST } from './layout';

/** What is asked of each distribution, by its normal name. */
type Requirements = Map<string, string>;

const LOCKFILE = /(^|\/)(uv|poetry|pdm)\.lock$/;
const REQUIREMENTS_FILE = /(^|\/)(requirements[^/]*|requirements\/[^/]+|constraints)\.(txt|in)$/;

/** The direct requirements of the product, each at its locked version where there is one. */
async function requirementsIn(tree: Tree, changed: string[]): Promise<Requirements> {
  const lockfiles = changed.filter((file) => LOCKFILE.test(file));
  const manifests = [
    ...changed.filter((file) => !LOCKFILE.test(file)),
    ...lockfiles.map((file) => path.posix.join(file, '../pyproject.toml')),
  ];
  const requirements: Requirements = new Map();
  for (const file of manifests) {
    const text = (await tree.read(file)) ?? '';
    for (const { name, version, origin, end, isOptional } of (readerByName(file) ?? readRequirementsFile)(
      text,
    ).requirements) {
      const wanted = version?.text ?? (origin ? /.*/.exec(text.slice(end))?.[0] : '');
      if (!isOptional) requirements.set(normalise(name), wanted?.replace(/\s/g, '') ?? '');
    }
  }
  for (const file of lockfiles) {
    for (const [name, versions] of readTomlLock((await tree.read(file)) ?? ''))
      if (requirements.has(name)) requirements.set(name, `==${versions.at(-1)}`);
  }
  return requirements;
}

function bothSides({ production, base, candidate }: Change): Promise<[Requirements, Requirements]> {
  const changed = production.filter((file) =>
    [MANIFEST, LOCKFILE, REQUIREMENTS_FILE].some((kind) => kind.test(file)),
  );
  return Promise.all([requirementsIn(base, changed), requirementsIn(candidate, changed)]);
}

export async function dropsRequirement(change: Change): Promise<boolean> {
  const [before, after] = await bothSides(change);
  return [...before.keys()].some((name) => !after.has(name));
}

/** The project's files that import this distribution, by the names it is likely to go by. None may mean another name. */
function importersOf(name: string, { root, base }: Change): string[] {
  const modules = [name, name.replace(/^(python-|py|django-)|-(python|py)$/, '')].map((each) =>
    each.replaceAll('-', '[_.]'),
  );
  const imports = new RegExp(String.raw`^\s*(from|import)\s+(${modules.join('|')})\b`, 'im');
  return [...base.files.keys()].filter(
    (file) => file.endsWith('.py') && imports.test(readText(path.join(root, file)) ?? ''),
  );
}

export async function doubts(change: Change): Promise<Doubt[]> {
  const [before, after] = await bothSides(change);
  return [...before].flatMap(([name, earlier]): Doubt[] => {
    const later = after.get(name);
    if (later === undefined || later === earlier) return [];
    const reason = `the change moves ${name} to another version and only one is installed, so the old code may not have run as it really was. Commit the update of ${name} apart from the fix, and replay.`;
    // A base that sets no upper limit allows the installed version, so its failures with it are real.
    return [
      { files: importersOf(name, change), spoils: /^(>=?[^,]*)?$/.test(earlier) ? 'guards' : 'all', reason },
    ];
  });
}
