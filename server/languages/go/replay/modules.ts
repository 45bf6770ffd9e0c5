import semver from 'semver';
import { vendoredModules } from '../formats/module-lists';
import { Positions } from '../../../formats/positions';
import { parseModFile } from '../formats/go-mod';

/** Modules that serve tests alone, so that a new version of one is never the fix. */
const TEST_MODULE =
  /^(github\.com\/(stretchr\/(testify|objx)|onsi\/(ginkgo|gomega)|golang\/mock|frankban\/quicktest|smartystreets\/goconvey|matryer\/is|DATA-DOG\/go-sqlmock|jarcoal\/httpmock|testcontainers)|go\.uber\.org\/(mock|goleak)|gotest\.tools|gopkg\.in\/check\.v1|pgregory\.net\/rapid)(\/|$)/;
const GO_LINE = /^go\s+(\S+)/m;

interface RequireLine {
  version: string;
  isIndirect: boolean;
  /** Its index among the lines. */
  at: number;
}

function requirementsOf(text: string): Map<string, RequireLine> {
  const [lines, positions] = [text.split('\n'), new Positions(text)];
  return new Map(
    parseModFile(text).requires.map(({ path, version }) => {
      const at = positions.lineAt(path.start) - 1;
      return [
        path.text,
        { version: version?.text ?? '', isIndirect: /\/\/ indirect/.test(lines[at] ?? ''), at },
      ];
    }),
  );
}

/** What a go.mod says, whatever its layout. */
function gist(text: string): string {
  const lines = text.split('\n');
  const requirements = [...requirementsOf(text)];
  const rest = lines
    .filter((_, at) => !requirements.some(([, each]) => each.at === at))
    .map((line) => line.replace(/\/\/.*/, '').trim())
    .filter((line) => !/^(require\s*\(|\)|)$/.test(line));
  return [...requirements.map(([name, { version }]) => `${name} ${version}`), ...rest].sort().join('\n');
}

/** From Go 1.22 on each turn of a loop has its own variables, so crossing that line may be the fix. */
const hasOwnLoopVariables = (text: string): boolean =>
  semver.gte(semver.coerce(GO_LINE.exec(text)?.[1]) ?? '1.16.0', '1.22.0');

/** A new requirement travels, since the base's own code does not import it. A new version stays, since it may be the fix. */
export function mergeGoMod(base: string, candidate: string): string {
  const lines = base.split('\n');
  const [before, after] = [requirementsOf(base), requirementsOf(candidate)];
  const added = [...after].filter(([name]) => !before.has(name));
  const bumped = [...after].filter(
    ([name, { version }]) => (before.get(name)?.version ?? version) !== version,
  );
  const bumpsProduction = bumped.some(([name, { isIndirect }]) => !isIndirect && !TEST_MODULE.test(name));
  const direct = [
    ...added.filter(([, { isIndirect }]) => !isIndirect),
    ...bumped.filter(([name]) => TEST_MODULE.test(name)),
  ];
  if (direct.length === 0) return base;

  // Indirect versions follow from the direct ones, and the go command refuses a file in which they lag.
  for (const [name, { version, isIndirect }] of bumped) {
    const old = before.get(name);
    if (old && (TEST_MODULE.test(name) || (isIndirect && !bumpsProduction)))
      lines[old.at] = lines[old.at]?.replace(old.version, version) ?? '';
  }
  const replacements = parseModFile(candidate)
    .replaces.filter(({ old }) => added.some(([name]) => name === old.path.text))
    .map(
      ({ old }) =>
        `replace ${candidate
          .slice(old.path.start)
          .replace(/\r?\n[^]*/, '')
          .replace(/^([^\s"]+)"/, '$1')}`,
    );
  const required = added.map(([name, { version }]) => `require ${name} ${version}`);
  const whole = [...lines, ...required, ...replacements, ''].join('\n');
  const keepsMeaning = hasOwnLoopVariables(base) === hasOwnLoopVariables(candidate);
  const merged = keepsMeaning
    ? whole.replace(GO_LINE, (line) => GO_LINE.exec(candidate)?.[0] ?? line)
    : whole;
  return gist(merged) === gist(candidate) ? candidate : merged;
}

/** Checksums decide nothing, so the base gets those of both. */
export function mergeGoSum(base: string, candidate: string): string {
  const known = new Set(candidate.split(/\r?\n/));
  const dropped = base.split(/\r?\n/).filter((line) => line && !known.has(line));
  return dropped.length === 0 ? candidate : [...dropped, candidate].join('\n');
}

export const isTestModule = (name: string): boolean => TEST_MODULE.test(name);

/** The list of vendored modules that fits `mergeGoMod`'s result. */
export function mergeVendorList(base: string, candidate: string): string {
  const [before, after] = [vendoredModules(base), vendoredModules(candidate)];
  const headOf = (entry: string): string => entry.replace(/\n.*/s, '');
  const entries = [...new Set([...after.keys(), ...before.keys()])].map((name) => {
    const [old, current] = [before.get(name), after.get(name)];
    if (old === undefined || current === undefined || isTestModule(name)) return current ?? old;
    const dropped = old.split('\n').filter((line) => !current.split('\n').includes(line));
    return headOf(old) === headOf(current) ? current + dropped.map((line) => `${line}\n`).join('') : old;
  });
  return entries.join('');
}
