import { lstatSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { namesIn, readText } from '../../platform/files';
import { globMatcher } from '../../project/config';
import type { FileSet } from '../../project/store';
import { loadAll, type IgnoredFileRules, type ReplayLanguage } from '../language';

/** The most that one ignored file or folder, other than installed packages, may weigh and still be copied. */
export const LARGEST_BORROWED = 512 * 2 ** 20;
const MOST_BORROWED_FILES = 50_000;

const BY_PRODUCTS =
  /(^|\/)(\.git|\.DS_Store|\.idea|\.vscode-test|\.worktrees|\.claude\/worktrees|\.cache|\.coverage|htmlcov|lcov-report|test-results|playwright-report)$|\.(swp|sock|pid)$/;
const CODE = /\.([cm]?[jt]sx?|wasm|node|py|so(\.\d+)*|pyd|dylib|dll|exe|o|a|class|jar|rlib)$/;
export const OUTPUT_FOLDER = /(^|\/)(dist|build|out|lib|esm|cjs|gen|generated|bin)\//;

export type CopyRules = Required<Pick<IgnoredFileRules, 'borrowing' | 'holdsPaths' | 'mover'>>;

/** The rules of all languages as one. The first language with an answer gives it. */
async function copyRulesOf(languages: readonly ReplayLanguage[]): Promise<CopyRules> {
  const all = (await loadAll(languages)).flatMap(({ ignored }) => ignored ?? []);
  const first = <T>(ask: (rules: IgnoredFileRules) => T): T | undefined => {
    for (const rules of all) {
      const answer = ask(rules);
      if (answer) return answer;
    }
    return undefined;
  };
  return {
    borrowing: (file, root) => first((rules) => rules.borrowing?.(file, root)),
    holdsPaths: (file) => all.some((rules) => rules.holdsPaths?.(file)),
    mover: (file) => first((rules) => rules.mover?.(file)),
  };
}

/** What lies in the user's tree but in no snapshot, sorted by what the sandbox does with it. */
export interface Borrowed {
  rules: CopyRules;
  dependencies: string[];
  linked: string[];
  /** Every other file, link and folder to copy, parents first. */
  loose: Map<string, Stats>;
  /** The loose files that a build may have made from the fix, each with the ignored file or folder it belongs to. */
  outputs: Map<string, string>;
  /** Every other loose file, in the same way. */
  others: Map<string, string>;
  tooLarge: string[];
}

function mayBeOutput(file: string, stats: Stats): boolean {
  return (
    stats.isFile() &&
    (CODE.test(file) || OUTPUT_FOLDER.test(file) || ((stats.mode & 0o100) !== 0 && !/\.\w+$/.test(file)))
  );
}

export async function surveyBorrowed(
  languages: readonly ReplayLanguage[],
  root: string,
  unstored: string[],
  linkGlobs: string[] | undefined,
): Promise<Borrowed> {
  const borrowed: Borrowed = {
    rules: await copyRulesOf(languages),
    dependencies: [],
    linked: [],
    loose: new Map(),
    outputs: new Map(),
    others: new Map(),
    tooLarge: [],
  };
  const isLinked = globMatcher(linkGlobs);
  for (const top of unstored.map((entry) => entry.replace(/\/$/, ''))) {
    const found = new Map<string, Stats>();
    let bytes = 0;
    const isWithinCap = (): boolean => bytes <= LARGEST_BORROWED && found.size <= MOST_BORROWED_FILES;
    const visit = (file: string): void => {
      const stats = lstatSync(path.join(root, file), { throwIfNoEntry: false });
      const borrowing = BY_PRODUCTS.test(file) ? 'never' : borrowed.rules.borrowing(file, root);
      if (!stats || borrowing === 'never' || borrowing === 'own') return;
      if (isLinked(file)) return void borrowed.linked.push(file);
      if (borrowing === 'dependencies') return void borrowed.dependencies.push(file);
      if (!stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink()) return;
      found.set(file, stats);
      bytes += stats.size;
      for (const name of stats.isDirectory() ? namesIn(path.join(root, file)) : [])
        if (isWithinCap()) visit(`${file}/${name}`);
    };
    visit(top);
    if (!isWithinCap()) borrowed.tooLarge.push(top);
    for (const [file, stats] of isWithinCap() ? found : []) {
      borrowed.loose.set(file, stats);
      if (mayBeOutput(file, stats)) borrowed.outputs.set(file, top);
      else if (stats.isFile()) borrowed.others.set(file, top);
    }
  }
  return borrowed;
}

const LARGEST_SETTINGS_FILE = 64 * 2 ** 10;
const MOST_SETTINGS_FILES = 200;

/** The texts in which a test may find a secret: every `.env` file, and the small ignored files nearest the root. */
export function settingsTexts(root: string, { loose }: Borrowed, stored: FileSet): string[] {
  const isDotenv = (file: string): boolean => /(^|\/)\.env[^/]*$|\.env$/.test(file);
  const depthOf = (file: string): number => (isDotenv(file) ? 0 : file.split('/').length);
  const ignored = [...loose]
    .filter(
      ([file, stats]) =>
        !stats.isDirectory() && stats.size <= LARGEST_SETTINGS_FILE && !OUTPUT_FOLDER.test(file),
    )
    .map(([file]) => file)
    .filter((file) => depthOf(file) <= 4)
    .sort((a, b) => depthOf(a) - depthOf(b));
  return [...[...stored.keys()].filter(isDotenv), ...ignored]
    .slice(0, MOST_SETTINGS_FILES)
    .filter((file) => statSync(path.join(root, file), { throwIfNoEntry: false })?.isFile())
    .flatMap((file) => readText(path.join(root, file)) ?? []);
}
