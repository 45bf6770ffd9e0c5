import { realpathSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../platform/files';
import { remember } from '../../formats/maps';

/** Some file systems count time in steps of two seconds, so a file this young could change again unseen. */
const SETTLING = 2500;

/** What the disk has answered, by kind of question and by path. */
export type Trace = Record<'stat' | 'list' | 'realPath', [path: string, answer: string][]>;

function attempt<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

export function statOf(file: string): Stats | undefined {
  return attempt(() => statSync(file, { throwIfNoEntry: false }));
}

/** Asks the file system each question once, and can tell whether it still answers as it did for an earlier process. */
export class Disk {
  private readonly stats = new Map<string, Stats | undefined>();
  private readonly listings = new Map<string, readonly string[]>();
  private readonly realPaths = new Map<string, string | undefined>();
  private readonly openedAt = Date.now();

  constructor(private readonly root: string) {}

  stat(file: string): Stats | undefined {
    return remember(this.stats, file, () => statOf(path.resolve(this.root, file)));
  }

  list(folder: string): readonly string[] {
    return remember(this.listings, folder, () => namesIn(path.resolve(this.root, folder)));
  }

  realPath(file: string): string | undefined {
    return remember(this.realPaths, file, () => attempt(() => realpathSync(path.resolve(this.root, file))));
  }

  /** Text that differs once a file has been written. That of a file which has not settled matches nothing later. */
  stamp(stats: Stats | undefined): string {
    if (!stats?.isFile()) return stats?.isDirectory() ? 'folder' : '';
    const { ino, size, mtimeMs, ctimeMs } = stats;
    return ctimeMs > this.openedAt - SETTLING
      ? `unsettled ${Math.random()}`
      : `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  }

  trace(): Trace {
    const answers = (kind: keyof Trace, asked: Map<string, unknown>): Trace['stat'] =>
      [...asked.keys()].map((file) => [file, this.answer(kind, file)]);
    return {
      stat: answers('stat', this.stats),
      list: answers('list', this.listings),
      realPath: answers('realPath', this.realPaths),
    };
  }

  /** Asks the questions again, which also carries them into the next `trace`. */
  matches(trace: Trace): boolean {
    return (['stat', 'list', 'realPath'] as const).every((kind) =>
      trace[kind].every(([file, answer]) => this.answer(kind, file) === answer),
    );
  }

  private answer(kind: keyof Trace, file: string): string {
    if (kind === 'stat') return this.stamp(this.stat(file));
    return kind === 'list' ? this.list(file).join('/') : (this.realPath(file) ?? '');
  }
}
