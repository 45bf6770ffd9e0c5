import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import { parse, stringify } from 'smol-toml';
import type { Change, Doubt } from '../../../replay/language';

type Table = Record<string, unknown>;

/** Crates that are named so serve the tests of the others. */
export const TEST_CRATE = /(^|[/_-])(tests|testing|test[_-]?(utils?|helpers?|support|kit|suite))$/;

export const tableOf = (value: unknown): Table =>
  typeof value === 'object' && value !== null ? (value as Table) : {};
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Nothing for text that is not TOML, which Cargo will say more about. */
export function manifestOf(text: string | undefined): Table | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch {
    return undefined;
  }
}

function valueAt(table: Table, keys: string[]): unknown {
  return keys.reduce<unknown>((value, key) => tableOf(value)[key], table);
}

function setAt(table: Table, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) setAt(tableOf((table[key] ??= {})), rest, value);
  else if (value === undefined) delete table[key];
  else table[key] = value;
}

/** The paths of a manifest's tables of this name: its own, and one for each platform. */
const tablesNamed = (manifest: Table, name: string): string[][] => [
  [name],
  ...Object.keys(tableOf(manifest.target)).map((platform) => ['target', platform, name]),
];

/** Where the base's manifest takes the candidate's word, and what it says there. */
function testParts(before: Table, after: Table): [string[], unknown][] {
  const asItIs = [
    ['test'],
    ['profile', 'test'],
    ['package', 'autotests'],
    ['lib', 'doctest'],
    ['lib', 'test'],
  ];
  const production = tableOf(after.dependencies);
  const development = tablesNamed(after, 'dev-dependencies').map((keys): [string[], unknown] => {
    // One that the change moves among the real dependencies is still needed by the tests.
    const promoted = Object.entries(tableOf(valueAt(before, keys))).filter(([name]) => name in production);
    const tests = valueAt(after, keys);
    return [keys, promoted.length > 0 ? { ...Object.fromEntries(promoted), ...tableOf(tests) } : tests];
  });
  // A workspace's list does nothing until a member uses it.
  const shared = Object.entries(tableOf(valueAt(after, ['workspace', 'dependencies'])))
    .map(([name, value]): [string[], unknown] => [['workspace', 'dependencies', name], value])
    .filter(([keys]) => valueAt(before, keys) === undefined);
  const [members, later] = [before, after].map((each) => listOf(valueAt(each, ['workspace', 'members'])));
  const helpers =
    later?.filter((member) => TEST_CRATE.test(String(member)) && !members?.includes(member)) ?? [];
  return [
    ...asItIs.map((keys): [string[], unknown] => [keys, valueAt(after, keys)]),
    ...development,
    ...shared,
    ...(helpers.length > 0
      ? [
          [
            ['workspace', 'members'],
            [...(members ?? []), ...helpers],
          ] as [string[], unknown],
        ]
      : []),
  ];
}

export function mergeManifest(base: string, candidate: string): string {
  const [merged, after] = [manifestOf(base), manifestOf(candidate)];
  if (!merged || !after) return base;
  const changed = testParts(merged, after).filter(
    ([keys, value]) => !isDeepStrictEqual(valueAt(merged, keys), value),
  );
  if (changed.length === 0) return base;
  for (const [keys, value] of changed) setAt(merged, keys, value);
  const text = stringify(merged);
  return isDeepStrictEqual(manifestOf(text), after) ? candidate : text;
}

function lockedVersions(text: string | undefined): string[] {
  return listOf(manifestOf(text)?.package).map((each) => {
    const { name, version, source } = tableOf(each);
    return JSON.stringify([name, source && version, source]);
  });
}

/** A lockfile that only gains packages pins nothing anew, and Cargo drops from it what the base doesn't need. */
export function mergeLockfile(base: string, candidate: string): string {
  const kept = new Set(lockedVersions(candidate));
  return lockedVersions(base).every((each) => kept.has(each)) ? candidate : base;
}

function requirementOf(dependency: unknown): string | undefined {
  const version = typeof dependency === 'string' ? dependency : tableOf(dependency).version;
  return typeof version === 'string' ? version.replace(/^(?=\d)/, '^').replaceAll(',', ' ') : undefined;
}

/** With no lockfile of its own the base gets the newest version that it allows, which may be the one that holds the fix. */
export async function doubts({ base, candidate, production }: Change): Promise<Doubt[]> {
  const manifests = production.filter((file) => file.endsWith('Cargo.toml'));
  if (manifests.length === 0 || [...base.files.keys()].some((file) => file.endsWith('Cargo.lock'))) return [];
  const raised: string[] = [];
  for (const file of manifests) {
    const [before = {}, after = {}] = [
      manifestOf(await base.read(file)),
      manifestOf(await candidate.read(file)),
    ];
    for (const keys of [...tablesNamed(after, 'dependencies'), ['workspace', 'dependencies']]) {
      for (const [name, dependency] of Object.entries(tableOf(valueAt(after, keys)))) {
        const [old, now] = [requirementOf(valueAt(before, [...keys, name])), requirementOf(dependency)];
        const overlaps =
          old && now && semver.validRange(old) && semver.validRange(now) && semver.intersects(old, now);
        if (overlaps && old !== now) raised.push(name);
      }
    }
  }
  const reason = `the base was built with the new version of ${raised.join(', ')}, which its manifest allows too. Commit Cargo.lock to pin the earlier one.`;
  return raised.length === 0 ? [] : [{ files: [], spoils: 'guards', reason }];
}
