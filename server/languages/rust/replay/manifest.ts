import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import { stringify } from 'smol-toml';
import type { Change } from '../../../change/tree';
import { tableOf, tomlOf, valueAt, withValue, type TomlTable } from '../../../formats/toml-values';
import type { Doubt } from '../../../lab/language';
import { readLock, readManifest } from '../formats/cargo';

/** Crates that are named so serve the tests of the others. */
export const TEST_CRATE = /(^|[/_-])(tests|testing|test[_-]?(utils?|helpers?|support|kit|suite))$/;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The paths of a manifest's tables of this name: its own, and one for each platform. */
const tablesNamed = (manifest: TomlTable, name: string): string[][] => [
  [name],
  ...Object.keys(tableOf(manifest.target)).map((platform) => ['target', platform, name]),
];

/** Where the base's manifest takes the candidate's word, and what it says there. */
function testParts(before: TomlTable, after: TomlTable): [string[], unknown][] {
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
  const [before, after] = [tomlOf(base), tomlOf(candidate)];
  if (!before || !after) return base;
  const changed = testParts(before, after).filter(
    ([keys, value]) => !isDeepStrictEqual(valueAt(before, keys), value),
  );
  if (changed.length === 0) return base;
  const merged =
    changed.reduce<unknown>((table, [keys, value]) => withValue(table, keys, value), before) ?? {};
  return isDeepStrictEqual(merged, after) ? candidate : stringify(merged, { numbersAsFloat: true });
}

function lockedVersions(text: string): string[] {
  return readLock(text).map(({ name, version, source }) => JSON.stringify([name, source && version, source]));
}

/** A lockfile that only gains packages pins nothing anew, and Cargo drops from it what the base doesn't need. */
export function mergeLockfile(base: string, candidate: string): string {
  const kept = new Set(lockedVersions(candidate));
  return lockedVersions(base).every((each) => kept.has(each)) ? candidate : base;
}

/** The version ranges that the product asks for, in semver's spelling. */
function rangesIn(text = ''): [key: string, range: string][] {
  const { dependencies, shared } = readManifest(text);
  return [...dependencies.filter(({ table }) => table === 'dependencies'), ...shared].flatMap(
    ({ key, version }) => {
      const range = version?.text.replace(/^(?=\d)/, '^').replaceAll(',', ' ');
      return range && semver.validRange(range) ? [[key, range]] : [];
    },
  );
}

/** With no lockfile of its own the base gets the newest version that it allows, which may be the one that holds the fix. */
export async function doubts({ base, candidate, production }: Change): Promise<Doubt[]> {
  const manifests = production.filter((file) => file.endsWith('Cargo.toml'));
  if (manifests.length === 0 || [...base.files.keys()].some((file) => file.endsWith('Cargo.lock'))) return [];
  const raised: string[] = [];
  for (const file of manifests) {
    const before = rangesIn(await base.read(file));
    for (const [name, now] of rangesIn(await candidate.read(file))) {
      const earlier = before.filter(([key]) => key === name).map(([, range]) => range);
      if (!earlier.includes(now) && earlier.some((old) => semver.intersects(old, now))) raised.push(name);
    }
  }
  const reason = `the old code was built with the new version of ${raised.join(', ')}, which its manifest allows too. Commit Cargo.lock to pin the earlier one.`;
  return raised.length === 0 ? [] : [{ files: [], spoils: 'guards', reason }];
}
