import path from 'node:path';
import { readText } from '../../../platform/files';
import type { Change, Doubt, Tree } from '../../../replay/language';
import { MANIFEST, normalName } from './layout';
import { tomlOf, valueAt } from './sides';

/** What is asked of each distribution, by its normal name. */
type Requirements = Map<string, string>;

const LOCKFILE = /(^|\/)(uv|poetry|pdm)\.lock$/;
const REQUIREMENTS_FILE = /(^|\/)(requirements[^/]*|requirements\/[^/]+|constraints)\.(txt|in)$/;
const REQUIREMENT =
  /^\s*([A-Za-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?((?:[<>=!~@][^;#\\)]*)?)\)?\s*(?:$|[;#\\])/;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function requirementLines(file: string, text: string): unknown[] {
  if (file.endsWith('setup.py')) {
    const list = /install_requires\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]])*)\]/.exec(text)?.[1] ?? '';
    return [...list.matchAll(/"([^"]*)"|'([^']*)'/g)].map((match) => match[1] ?? match[2]);
  }
  if (file.endsWith('setup.cfg'))
    return /^install_requires\s*=(.*(?:\r?\n[ \t].*)*)/m.exec(text)?.[1]?.split('\n') ?? [];
  if (!file.endsWith('.toml')) return text.split('\n');
  const manifest = tomlOf(text);
  const poetry = Object.entries(valueAt(manifest, ['tool', 'poetry', 'dependencies']) ?? {}).map(
    ([name, wanted]) => {
      const version: unknown = valueAt(wanted, ['version']) ?? wanted;
      return typeof version === 'string' && name !== 'python'
        ? name + version.replace(/^(?=\d)/, '==').replace(/^[*^]/, '~')
        : '';
    },
  );
  return [...listOf(valueAt(manifest, ['project', 'dependencies'])), ...poetry];
}

/** The direct requirements of the product, each at its locked version where there is one. */
async function requirementsIn(tree: Tree, changed: string[]): Promise<Requirements> {
  const lockfiles = changed.filter((file) => LOCKFILE.test(file));
  const manifests = [
    ...changed.filter((file) => !LOCKFILE.test(file)),
    ...lockfiles.map((file) => path.posix.join(file, '../pyproject.toml')),
  ];
  const requirements: Requirements = new Map();
  for (const file of manifests) {
    for (const line of requirementLines(file, (await tree.read(file)) ?? '')) {
      const [, name, wanted = ''] = REQUIREMENT.exec(String(line).trimEnd()) ?? [];
      if (name) requirements.set(normalName(name), wanted.replace(/\s/g, ''));
    }
  }
  for (const file of lockfiles) {
    for (const entry of listOf(tomlOf(await tree.read(file))?.package)) {
      const name = normalName(String(valueAt(entry, ['name'])));
      if (requirements.has(name)) requirements.set(name, `==${String(valueAt(entry, ['version']))}`);
    }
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
    const reason = `the change moves ${name} to another version and only one is installed, so the base may not have run as it really was. Commit the update of ${name} apart from the fix, and replay.`;
    // A base that sets no upper limit allows the installed version, so its failures with it are real.
    return [
      { files: importersOf(name, change), spoils: /^(>=?[^,]*)?$/.test(earlier) ? 'guards' : 'all', reason },
    ];
  });
}
