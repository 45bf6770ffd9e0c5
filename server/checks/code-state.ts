import path from 'node:path';
import QuickLRU from 'quick-lru';
import { mentionsIn } from '../change/classify';
import { mayUseFile } from '../change/usage';
import { LANGUAGES } from '../languages';
import { Ledger } from '../ledger/ledger';
import { parseJson, readText, statsOf, writeAtomically } from '../platform/files';
import { shortHash } from '../platform/text';
import { isDotenv, readSettingsFile } from '../project/private-files';
import { takeSnapshot, type Snapshot, type SnapshotOptions } from '../project/snapshot';
import { differingPaths, type FileEntry, type ObjectStore } from '../project/store';
import { isProse, NOTICE, testFolderOf } from '../change/sides';
import { startCleanUpIfDue } from './clean-up';
import { codesBesideScratch } from './scratch-scripts';

export interface CodeState {
  snapshot: Snapshot;
  /** The same for two trees that differ only in prose that no code names, so that editing a README outdates no verdict. */
  code: string;
  /** The `code` of recent checks that differ from this state only in scratch scripts. Their facts hold for it too. */
  alike?: string[];
  /** The same for checks that also differ in tests, or had new files that are gone. What a script showed there still holds. */
  alikeForScripts?: string[];
  /** The ids of those checks that ran a new test file which is gone. Such a test was a throwaway script. */
  discarded?: string[];
  /** A hash of the untracked settings files, if there are any. */
  settings?: string;
}

/** Whether what a check showed of its own code is true of this state. */
export function holdsFor(
  check: { code: string; id?: string; kind?: string; isTestScript?: boolean },
  { code, alike = [], alikeForScripts = alike, discarded }: Omit<CodeState, 'snapshot'>,
): boolean {
  const isScript = (check.kind === 'script' && !check.isTestScript) || discarded?.includes(check.id ?? '');
  return check.code === code || (isScript ? alikeForScripts : alike).includes(check.code);
}

const CHECKS_COMPARED = 40;
/** A ledger reads only what was added since its last look, so a process that stays keeps it. */
const ledgers = new QuickLRU<string, Ledger>({ maxSize: 8 });

/** The earlier states that differ from the working tree's only in scratch files. `scripts` are about to be recorded. */
export function alikeStates(
  store: ObjectStore,
  state: CodeState,
  scripts: string[] = [],
): Promise<Pick<CodeState, 'alike' | 'alikeForScripts' | 'discarded'>> {
  const { repository } = store;
  const ledger = ledgers.get(repository.stateDir) ?? new Ledger(repository);
  ledgers.set(repository.stateDir, ledger);
  const recent = ledger.checks(CHECKS_COMPARED);
  const others = recent.filter(({ code, settings }) => code !== state.code && settings === state.settings);
  const known = [...scripts, ...recent.flatMap((check) => check.scripts ?? [])];
  return codesBesideScratch(store, state.snapshot, others, known);
}

const NAMED_PROSE_VERSION = 2;

const isProseOnly = (file: string): boolean => isProse(file) && testFolderOf(file) === undefined;

const hashOf = (files: [string, FileEntry][]): string =>
  shortHash(files.map(([file, { mode, oid }]) => `${mode} ${oid} ${file}`).join('\0'));

/** The word by which code would reach this prose: its own name, or that of its top folder. */
const wordFor = (file: string): string =>
  NOTICE.test(file) || !/^(docs?|\.\w+)\//.test(file) ? path.posix.basename(file) : file.replace(/\/.*/, '');

interface NamedProse {
  v: number;
  commit: string;
  words: string[];
  named: string[];
}

/** Whether none of the lines that differ between two commits has one of the words in a path. */
async function leavesNamesAlone(
  store: ObjectStore,
  commits: [string, string],
  words: string[],
): Promise<boolean> {
  const patch = await store.git(['diff-tree', '-p', '-U0', '--no-color', ...commits]);
  const lines = (patch.match(/^[+-].*/gm) ?? []).map((line) => ({ file: '', text: line.slice(1) }));
  return !words.some((word) =>
    mayUseFile(
      lines.filter(({ text }) => text.includes(word)),
      word,
      [word],
    ),
  );
}

/** Those of the words that the code has in a path. The search reads every file, so its last answer is kept while it holds. */
async function namedByCode(store: ObjectStore, commit: string, words: string[]): Promise<string[]> {
  const file = path.join(store.repository.stateDir, 'named-prose.json');
  const last = parseJson(readText(file)) as NamedProse | undefined;
  const isSameSearch = last?.v === NAMED_PROSE_VERSION && last.words.join() === words.join();
  if (isSameSearch && (await leavesNamesAlone(store, [last.commit, commit], words).catch(() => false)))
    return last.named;
  const mentions = await mentionsIn(store, commit, LANGUAGES, words);
  const named = words.filter((word) => mayUseFile(mentions, word, [word]));
  writeAtomically(
    file,
    JSON.stringify({ v: NAMED_PROSE_VERSION, commit, words, named } satisfies NamedProse),
  );
  return named;
}

/** A hash of every file that tests may read. That is all but the prose that no code names. */
async function codeOfCommit(store: ObjectStore, commit: string): Promise<string> {
  const files = [...(await store.files(commit))];
  const prose = new Map(files.flatMap(([file]) => (isProseOnly(file) ? [[file, wordFor(file)]] : [])));
  const named = prose.size > 0 ? await namedByCode(store, commit, [...new Set(prose.values())]) : [];
  return hashOf(files.filter(([file]) => !prose.has(file) || named.includes(prose.get(file) ?? '')));
}

/** Whether two commits differ only in these scripts, and in prose that no code names. */
export async function isSameCode(
  store: ObjectStore,
  one: string,
  other: string,
  scripts: string[] = [],
): Promise<boolean> {
  const files = differingPaths(await store.files(one), await store.files(other));
  const rest = files.filter((file) => !scripts.includes(file));
  if (rest.length === 0 || !rest.every(isProseOnly)) return rest.length === 0;
  return (await codeOfCommit(store, one)) === (await codeOfCommit(store, other));
}

/** No snapshot holds the user's settings, but an edit to them outdates results as an edit to the code does. */
function settingsOf(root: string, { privateFiles = [], unstored }: Snapshot): string[] {
  const files = new Set([
    ...privateFiles,
    ...unstored.filter((file) => !file.endsWith('/') && isDotenv(file)),
  ]);
  return [...files]
    .filter((file) => !isProseOnly(file))
    .sort()
    .flatMap((file) => [file, readSettingsFile(root, file) ?? `${statsOf(path.join(root, file))?.mtimeMs}`]);
}

/** Every command, hook and editor window comes through here, so this is also where the clean-up starts. */
export async function snapshotCode(store: ObjectStore, options?: SnapshotOptions): Promise<CodeState> {
  const snapshot = await takeSnapshot(store, options);
  await startCleanUpIfDue(store.repository);
  const stored = await codeOfCommit(store, snapshot.commit);
  const settings = settingsOf(store.repository.root, snapshot);
  if (settings.length === 0) return { snapshot, code: stored };
  return {
    snapshot,
    code: shortHash([stored, ...settings].join('\0')),
    settings: shortHash(settings.join('\0')),
  };
}

export async function currentCode(store: ObjectStore): Promise<CodeState> {
  const state = await snapshotCode(store);
  return { ...state, ...(await alikeStates(store, state)) };
}
