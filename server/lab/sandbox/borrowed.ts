import { lstatSync, type Stats } from 'node:fs';
import path from 'node:path';
import { loadAll } from '../../change/language';
import { namesIn } from '../../platform/files';
import { globMatcher } from '../../project/config';
import { hasPrivateName, isDotenv, isPrivateOnDisk } from '../../project/private-files';
import type { IgnoredFileRules, ReplayLanguage } from '../language';

/** The most that one ignored file or folder, other than installed packages, may weigh and still be copied. */
export const LARGEST_BORROWED = 512 * 2 ** 20;
const MOST_BORROWED_FILES = 50_000;

const BY_PRODUCTS =
  /(^|\/)(\.git|\.DS_Store|\.idea|\.vscode-test|\.worktrees|\.claude\/worktrees|\.cache|\.coverage|htmlcov|lcov-report|test-results|playwright-report)$|\.(swp|sock|pid)$/;
const CODE = /\.([cm]?[jt]sx?|wasm|node|py|so(\.\d+)*|pyd|dylib|dll|exe|o|a|class|jar|rlib)$/;
export const OUTPUT_FOLDER = /(^|\/)(dist|build|out|lib|esm|cjs|gen|generated|bin)\//;

export type CopyRules = Required<
  Pick<IgnoredFileRules, 'borrowing' | 'compiledFrom' | 'copyCompiled' | 'holdsPaths' | 'mover'>
>;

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
    compiledFrom: (file) => first((rules) => rules.compiledFrom?.(file)),
    copyCompiled: (...args) => all.forEach((rules) => rules.copyCompiled?.(...args)),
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
  /** The other loose files in the same way, less the user's untracked keys and settings, which no change has made. */
  others: Map<string, string>;
  tooLarge: string[];
  /** The untracked private files. Every state gets the user's own version of them. */
  privateFiles: ReadonlySet<string>;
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
  privateFiles: string[] = [],
): Promise<Borrowed> {
  const borrowed: Borrowed = {
    rules: await copyRulesOf(languages),
    dependencies: [],
    linked: [],
    loose: new Map(),
    outputs: new Map(),
    others: new Map(),
    tooLarge: [],
    privateFiles: new Set(privateFiles),
  };
  const isLinked = globMatcher(linkGlobs);
  // A private file is borrowed even if the folder that it lies in is not.
  for (const top of new Set([...unstored.map((entry) => entry.replace(/\/$/, '')), ...privateFiles])) {
    if (borrowed.loose.has(top) || borrowed.linked.some((folder) => top.startsWith(`${folder}/`))) continue;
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
      // A .env may have been generated from a template that the change edits.
      if (borrowed.privateFiles.has(file) && !isDotenv(file)) continue;
      if (!isDotenv(file) && mayBeOutput(file, stats)) borrowed.outputs.set(file, top);
      else if (stats.isFile()) borrowed.others.set(file, top);
    }
  }
  return borrowed;
}

const LARGEST_SETTINGS_FILE = 64 * 2 ** 10;
const MOST_SETTINGS_FILES = 200;

/** The borrowed files in which a test may find a secret: the private ones, and the small ones nearest the root. */
export function settingsFilesOf({ loose, privateFiles }: Borrowed): string[] {
  const depthOf = (file: string): number => file.split('/').length;
  const files = [...loose].filter(([, stats]) => !stats.isDirectory());
  const named = files.flatMap(([file]) => (privateFiles.has(file) || hasPrivateName(file) ? file : []));
  const nearest = files
    .flatMap(([file, { size }]) => (size <= LARGEST_SETTINGS_FILE && !OUTPUT_FOLDER.test(file) ? file : []))
    .filter((file) => depthOf(file) <= 4)
    .sort((a, b) => depthOf(a) - depthOf(b));
  return [...new Set([...named, ...nearest.slice(0, MOST_SETTINGS_FILES)])];
}

/** The borrowed files, ignored or not, whose copies must not outlast a replay. */
export function privateFilesAmong(root: string, borrowed: Borrowed): string[] {
  return settingsFilesOf(borrowed).filter((file) => isPrivateOnDisk(root, file));
}
