// Finds where a change makes the project's own checks ask less.
import { hasGeneratedHeader } from '../../change/generated';
import { surplus } from '../../change/lists';
import type { SourceParser } from '../../change/source/parser';
import type { Change } from '../../change/tree';
import { WORKFLOW } from '../../formats/workflow';
import type { Finding } from '../../protocol/findings';
import type { ChangedFile } from '../../protocol/replay';
import { roleOf, roleOfTarget } from '../../shell/roles';
import { programIndex } from '../../shell/wrappers';
import { findingOnLines } from '../findings';
import { settingsIn, type Setting } from './settings';

const CHECKER =
  /(eslint|stylelint|biome|ruff|flake8|pylint|mypy|pyright|golangci|clippy|coverage|codecov|jest|vitest|mocha|pytest|nyc|c8|[jt]sconfig)/i;
const SHARED_FILE =
  /(^|\/)(package\.json|(pyproject|Cargo)\.toml|setup\.cfg|tox\.ini|pom\.xml|build\.gradle(\.kts)?|(vite|next)\.config\.\w+|[mM]akefile)$/;

// Keys are matched in lower case, without hyphens, dots and underscores.
const STRICT =
  /^(strict|no(implicit|unused|unchecked|fallthrough)|disallow|warn(?!ings)|check(js|coverage|untyped)|xfailstrict|failon|(all)?warningsaserrors)/;
const LAX =
  /^(continueonerror|allowfailure|ignore(errors|builderrors|duringbuilds|failures)|passwithnotests|skiptests|maventestskip|testfailureignore|exitzero)$/;
const FLOOR = /^(lines|branches|functions|statements|(cov)?failunder|minimum|target)$/;
const CEILING = /^max(warnings|complexity)$/;
const EXCLUSION = /^(extend)?(ignores?|excludes?|omit|disable|deselect)$|ignore(s|patterns)$/;
const BUILD_OUTPUT = /\b(dist|build|out|node_modules|coverage|v?env|vendor|target|generated)\b/;
const LEVELS: Record<string, number> = {
  off: 0,
  allow: 0,
  warn: 1,
  warning: 1,
  error: 2,
  deny: 2,
  forbid: 2,
};
const ALWAYS_PASSES = /\|\| *(true|:|exit 0|echo\b)/;

/** Maven's flag of that name is about packages, and Mocha's `-u` names an interface. */
const UPDATES_SNAPSHOTS =
  /^(?!.*\bmvn).*(\s--(test-)?(update(-?snapshots?)?|snapshot-update|force-regen)(\s|=(true|all)|$)|\b(jest|vitest|ava|playwright|bun|npm|pnpm|yarn)\b.*\s-u(?!\s+[bt]dd)(\s|$)|\bgo test\b.*\s-update\b|\b(INSTA_UPDATE=always|UPDATE_EXPECT=1))/i;

const plainKey = (key = ''): string => key.toLowerCase().replace(/[-_.]/g, '');
const keyOf = ({ keys }: Setting): string => plainKey(keys.at(-1));
const isTrue = (setting: Setting | undefined): boolean => /^true$/i.test(setting?.value ?? '');
const isFloor = (setting: Setting): boolean => FLOOR.test(keyOf(setting)) && parseFloat(setting.value) > 0;
const shown = ({ keys }: Setting): string => `"${keys.at(-1)}"`;

const isSettingsFile = (file: string): boolean =>
  WORKFLOW.test(file) ||
  SHARED_FILE.test(file) ||
  (CHECKER.test(file.slice(file.lastIndexOf('/') + 1)) &&
    /(rc|config)\b|\.(flake8|ini|toml|ya?ml|jsonc?)$/.test(file));

/** Whether a value is a command that runs tests or a linter. */
function isCheckCommand({ keys, value }: Setting): boolean {
  const words = value.replace(/^[@-]/, '').split(/\s+/);
  const argv = words.slice(programIndex(words));
  const target = /^(npm|pnpm|yarn|bun|go|cargo|mvn|gradle|\.\/\w+w|node|python3?)$/.test(argv[0] ?? '')
    ? argv
        .slice(1)
        .find((word) => !/^(run|-m|-[a-zA-Z])$/.test(word))
        ?.replace(/^--/, '')
    : argv[0];
  const roles = [roleOf(argv), roleOfTarget(target ?? '')];
  return (
    keys.some((key) => /^(run|scripts?|commands)$/.test(key)) && roles.some((role) => /lint|suite/.test(role))
  );
}

const checkerOf = ({ file, keys }: Setting): string | undefined =>
  CHECKER.exec(`${file} ${keys.join(' ')}`)?.[0].toLowerCase();

/** `values` are all that the change adds under the same keys. */
function loosening(now: Setting, old: Setting | undefined, values: string[]): string | undefined {
  const key = keyOf(now);
  const [was, is] = [parseFloat(old?.value ?? ''), parseFloat(now.value)];
  const moved = `${shown(now)} goes from ${old?.value} to ${now.value}`;
  if (
    STRICT.test(key) &&
    /^false$/i.test(now.value) &&
    (isTrue(old) || key.startsWith('strict') || key.startsWith('no'))
  )
    return `${shown(now)} is turned off`;
  if (LAX.test(key) && isTrue(now)) return `${shown(now)} is turned on`;
  if ((FLOOR.test(key) && is < was) || (CEILING.test(key) && is > was)) return moved;
  if (key === 'if' && /^(\$\{\{ *)?false\b/.test(now.value)) return 'A step or a job is switched off';
  if (ALWAYS_PASSES.test(now.value) && isCheckCommand(now)) return `"${now.value}" can no longer fail`;
  if (old && isCheckCommand(old) && UPDATES_SNAPSHOTS.test(now.value) && !UPDATES_SNAPSHOTS.test(old.value))
    return `"${now.value}" now rewrites the stored snapshots, so none of them can fail`;
  if (!checkerOf(now)) return undefined;
  const levelOf = (setting: Setting | undefined): number | undefined =>
    setting && now.keys.includes('rules') && /^[012]$/.test(setting.value)
      ? Number(setting.value)
      : LEVELS[setting?.value ?? ''];
  const level = levelOf(now);
  if (level !== undefined && level < (levelOf(old) ?? 1)) return old ? moved : `${shown(now)} is turned off`;
  const list = now.keys.find((each) => EXCLUSION.test(plainKey(each)));
  const held = values.filter((value) => !BUILD_OUTPUT.test(value));
  return list && held[0] === now.value ? `"${list}" now holds "${held.join('", "')}"` : undefined;
}

/** A setting that only moved to another file is neither added nor removed. */
function loosenedSettings(before: Setting[], after: Setting[], modified: string[]): [Setting, string][] {
  const placed = (each: Setting): string => [each.file, ...each.keys, each.value].join('\n');
  const plain = (each: Setting): string => `${keyOf(each)}\n${each.value.toLowerCase()}`;
  const [gone, fresh] = [surplus(before, after, placed), surplus(after, before, placed)];
  const [removed, added] = [surplus(gone, fresh, plain), surplus(fresh, gone, plain)];
  const isSameKey = (one: Setting, other: Setting): boolean =>
    one.file === other.file && one.keys.join() === other.keys.join();

  // A tool that the change starts to run asks more than before, whatever it lets pass.
  const isNewTool = (tool: string | undefined): boolean =>
    tool !== undefined &&
    added.some((now) => isCheckCommand(now) && now.value.includes(tool)) &&
    !before.some((old) => checkerOf(old) === tool || old.value.includes(tool));

  // So does the first coverage threshold, whatever it leaves out.
  const comesWithFloor = (now: Setting): boolean =>
    EXCLUSION.test(keyOf(now)) &&
    !before.some(isFloor) &&
    added.some((each) => each.file === now.file && isFloor(each));

  const edits = added.flatMap((now): [Setting, string][] => {
    const values = added.filter((each) => isSameKey(each, now)).map(({ value }) => value);
    const what =
      modified.includes(now.file) &&
      !isNewTool(checkerOf(now)) &&
      !comesWithFloor(now) &&
      loosening(
        now,
        removed.find((old) => isSameKey(old, now)),
        values,
      );
    return what ? [[now, what]] : [];
  });
  const mayBeReplaced = added.some(
    (now) => isCheckCommand(now) || /^(uses|extends|strict)$/.test(keyOf(now)),
  );
  const removals = removed.flatMap((old): [Setting, string][] => {
    if (mayBeReplaced || added.some((now) => keyOf(now) === keyOf(old) && !isCheckCommand(old))) return [];
    if (isCheckCommand(old))
      return after.some(({ value }) => value === old.value) ? [] : [[old, `"${old.value}" is no longer run`]];
    const isDemand = (STRICT.test(keyOf(old)) && isTrue(old)) || isFloor(old);
    return isDemand ? [[old, `${shown(old)} is removed`]] : [];
  });
  return [...edits, ...removals];
}

export async function findLoosenedChecks(
  parser: SourceParser,
  { base, candidate }: Pick<Change, 'base' | 'candidate'>,
  changes: ChangedFile[],
): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  const report = async (file: string, line: number, name: string, what: string): Promise<void> => {
    const text = (await candidate.read(file)) ?? '';
    const at = Math.min(line, text.trimEnd().split('\n').length);
    const about = { file, name, message: `${what}. Fix what the check finds, or waive this with a reason.` };
    const key = `${file} ${name} ${at}`;
    if (!findings.has(key))
      findings.set(key, findingOnLines('loosened-check', about, { line: at, endLine: at }, text));
  };

  const files = changes.filter(
    ({ path, side }) => isSettingsFile(path) && (side !== 'test' || !/fixture|testdata/.test(path)),
  );
  const settingsOf = async (tree: Change['base']): Promise<Setting[]> =>
    (
      await Promise.all(files.map(async ({ path }) => settingsIn(path, (await tree.read(path)) ?? '')))
    ).flat();
  const modified = files.filter(({ status }) => status === 'modified').map(({ path }) => path);
  for (const [setting, what] of loosenedSettings(
    await settingsOf(base),
    await settingsOf(candidate),
    modified,
  ))
    await report(setting.file, setting.line, setting.keys.at(-1) ?? '', what);

  const sources = changes.filter(({ path }) => parser.languageOf(path) && !/fixture|testdata/.test(path));
  const linesOf = async (tree: Change['base'], file: string): Promise<{ text: string; line: number }[]> =>
    ((await tree.read(file)) ?? '').split(/\r?\n/).map((text, at) => ({ text, line: at + 1 }));
  const deleted = sources.filter(({ status }) => status === 'deleted');
  const moved = (await Promise.all(deleted.map(({ path }) => linesOf(base, path)))).flat();
  for (const { path: file, side, status } of sources) {
    const [rules, text] = [await parser.rulesFor(file), await candidate.read(file)];
    if (
      !rules ||
      text === undefined ||
      side === 'other' ||
      hasGeneratedHeader((await base.read(file)) ?? text)
    )
      continue;
    const marks = [rules.fileSuppression, side === 'test' || side === 'both' ? rules.testSkip : undefined];
    const isMarked = (row: { text: string }): boolean => marks.some((mark) => mark?.test(row.text));
    const [earlier, later] = [
      status === 'added' ? moved : await linesOf(base, file),
      await linesOf(candidate, file),
    ];
    for (const row of surplus(later.filter(isMarked), earlier.filter(isMarked), (each) => each.text.trim())) {
      const what = rules.fileSuppression?.test(row.text)
        ? 'This turns a check off for the whole file'
        : 'This test is skipped, so it checks nothing';
      await report(file, row.line, row.text.trim(), what);
    }
  }
  return [...findings.values()];
}
