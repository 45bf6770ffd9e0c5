// Which of the files that a sandbox borrows may have been made from the change.
import path from 'node:path';
import { statsOf } from '../platform/files';
import type { ObjectStore } from '../project/store';
import type { ChangedFile } from '../protocol/replay';
import type { Doubt } from './language';
import type { Replay } from './prepare';
import type { RunResult } from './results';
import { OUTPUT_FOLDER, type Borrowed } from './sandbox/borrowed';
import { changesProduction } from '../change/split';

/** When the change may have entered the working tree. */
export interface ChangeTimes {
  /** No earlier than its base was committed. */
  base: number;
  /** No later than the oldest of its files was last written. */
  firstEdit: number;
}

/** Written by a person, for this machine. */
const OWN_SETTINGS = /(^|\/)(\.env[\w.-]*|[\w.-]+\.env|\.\w+rc|\.[\w-]+-versions?)$/;
/** Without one of these, tests may fall back on another database. */
export const SETTINGS =
  /(^|\/)[^/]*(\.env|config|settings|secret|credential)[^/]*$|(^|\/)(config|settings)\/[^/]+$/i;

/** What every run writes anew, and none learns from. */
export const REPORTS = /(^|\/)coverage\/|\.log$/;

/** Code that tests may load and still not apply to a database that has it already. */
export const SCHEMA = /migrat|schema|seed|alembic|\.sql$/i;

const SNAPSHOT_TIME = 1_000_000_000;

export const changedSources = ({ split }: Pick<Replay, 'split'>): string[] =>
  split.filter((file) => changesProduction(file) && file.status !== 'deleted').map((file) => file.path);

/** The changed files that count as production code only if a run reads them. */
export const uncertainFiles = ({ split }: Pick<Replay, 'split'>): string[] =>
  split.filter(({ mayBeRead }) => mayBeRead).map((file) => file.path);

export async function changeTimesOf(
  store: ObjectStore,
  base: string,
  split: ChangedFile[],
): Promise<ChangeTimes> {
  // A snapshot has a fixed date, and stands on a real commit.
  const dates = (await store.git(['log', '-2', '--no-show-signature', '--format=%ct', base]))
    .split('\n')
    .map(Number);
  const baseTime = 1000 * (dates.find((date) => date !== SNAPSHOT_TIME) ?? 0);
  const edits = changedSources({ split }).flatMap(
    (file) => statsOf(path.join(store.repository.root, file))?.mtimeMs ?? [],
  );
  const firstEdit = edits.reduce((first, time) => Math.min(first, time), Infinity);
  return { base: baseTime, firstEdit: edits.length > 0 ? firstEdit : baseTime };
}

/** The ignored files, build output aside, that are newer than the base, each with the file or folder it belongs to. */
export function dataFilesOf({ others, loose }: Borrowed, times: ChangeTimes): Map<string, string> {
  const since = Math.min(times.base, times.firstEdit);
  return new Map(
    [...others].filter(([file]) => !REPORTS.test(file) && (loose.get(file)?.mtimeMs ?? 0) >= since),
  );
}

/** An edit that git was told to overlook is on both sides. */
export function hiddenEditDoubts({ unwatched, times, change }: Replay): Doubt[] {
  return unwatched.edited
    .filter((file) => (statsOf(path.join(change.root, file))?.mtimeMs ?? 0) >= times.base)
    .map((file) => ({
      files: [file],
      spoils: 'guards',
      reason: `it read ${file}, whose edits git is told to overlook, so they are on both sides. If they are the fix, run "git update-index --no-assume-unchanged" or "--no-skip-worktree" on it.`,
    }));
}

const stemOf = (file: string): string => file.replace(/\.[^./]+$/, '');

/** Judges borrowed files by their times and by what one run on the candidate read. */
export class DerivedFiles {
  /** Among the installed packages, the files that something other than an install made after the change, and a run read. */
  readonly generated: string[];
  private readonly unchangedStems: Set<string>;

  /** `unread`: the changed files that the run never read. They can reach its tests only through something made from them. */
  constructor(
    private readonly replay: Replay,
    private readonly unread: string[],
    recentlyRead: Map<string, number>,
  ) {
    const { supports, change, candidate } = replay;
    this.generated = [...(unread.length > 0 ? recentlyRead : [])].flatMap(([file, time]) =>
      supports.some(({ ignored }) => ignored?.isGenerated?.(file, time, change.root)) ? file : [],
    );
    this.unchangedStems = new Set(replay.dataFiles.size > 0 ? [...candidate.keys()].map(stemOf) : []);
    for (const file of change.production) this.unchangedStems.delete(stemOf(file));
  }

  /** The ignored file or folder that a file belongs to. */
  groupOf = (file: string): string =>
    this.replay.borrowed.outputs.get(file) ??
    this.replay.borrowed.others.get(file) ??
    path.posix.dirname(file);

  /** A file's time shows only its last save. If the tests never read a changed file, all that is newer than the base is suspect. */
  mayHoldChange = (file: string): boolean => {
    const { borrowed, times, unwatched } = this.replay;
    const time = borrowed.loose.get(file)?.mtimeMs ?? Infinity;
    if (unwatched.oversized.includes(file)) return time >= times.base;
    return time > times.firstEdit || (this.unread.length > 0 && time >= times.base);
  };

  /** A database that the tests write to is always new. If it is older than a change that they load, it holds none of it. */
  isKeptByTests(file: string, run: RunResult): boolean {
    const born = this.replay.borrowed.loose.get(file)?.birthtimeMs ?? 0;
    if (this.replay.change.production.some((changed) => SCHEMA.test(changed))) return false;
    return (
      this.unread.length === 0 &&
      run.rewritten.includes(file) &&
      born > 0 &&
      born < this.replay.times.firstEdit
    );
  }

  /** What a run took from borrowed files that the change may have gone into. */
  usedBy(run: RunResult): string[] {
    const { borrowed, dataFiles, unwatched, supports, change } = this.replay;
    const rewritten = new Set(run.rewritten);
    const rebuilt = new Set(run.rewritten.map((file) => borrowed.outputs.get(file)));
    const outputs = run.read.filter(
      (file) =>
        borrowed.outputs.has(file) && !rebuilt.has(borrowed.outputs.get(file)) && !this.isOwnScript(file),
    );
    const data = run.read.filter((file) => dataFiles.has(file) && this.isDerivedData(file));
    // A test may only ask whether such a file is there, which leaves no trace.
    const oversized = unwatched.oversized.filter(
      (file) => borrowed.loose.has(file) && this.mayHoldChange(file),
    );
    return [
      ...new Set([
        ...outputs,
        ...data,
        ...oversized,
        ...this.generated.filter((file) => !rewritten.has(file)),
      ]),
    ].filter((file) => !supports.some(({ ignored }) => ignored?.isUnaffected?.(file, change)));
  }

  private isDerivedData(file: string): boolean {
    if (OWN_SETTINGS.test(file))
      return this.unread.some((each) => /env/.test(each)) && this.mayHoldChange(file);
    // `messages.mo` is made from the `messages.po` beside it.
    return this.mayHoldChange(file) && !(this.unread.length === 0 && this.unchangedStems.has(stemOf(file)));
  }

  /** A script that the command names, kept in an ignored folder such as `scratch/`, was written and not built. */
  private isOwnScript(file: string): boolean {
    return (
      this.replay.rules.commandFiles?.has(file) === true &&
      /\.([cm]?[jt]s|py|sh)$/.test(file) &&
      !OUTPUT_FOLDER.test(file)
    );
  }
}
