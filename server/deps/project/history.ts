import { decodeText } from '../../platform/files';
import { entriesOf, git, gitBytes } from '../../project/git';

/** Reads files as they are in one commit. Requests that arrive while git is running share its next run. */
export class History {
  private waiting: { file: string; resolve: (text: string) => void }[] = [];
  private isRunning = false;

  constructor(
    private readonly root: string,
    private readonly commit: string,
  ) {}

  /** The commit's hash; empty before the first one. */
  id(): Promise<string> {
    return git(this.root, ['rev-parse', '--verify', '--end-of-options', this.commit]).catch(() => '');
  }

  /** The files that may differ from the commit, untracked ones among them; nothing if git can't say. */
  async changedFiles(): Promise<Set<string> | undefined> {
    const listings = await Promise.all([
      git(this.root, ['diff-index', '--name-only', '-z', '--end-of-options', this.commit, '--']),
      git(this.root, ['ls-files', '-z', '--others', '--exclude-standard']),
    ]).catch(() => undefined);
    return listings && new Set(listings.flatMap(entriesOf));
  }

  /** The lines that spelled a word, as the project stood a number of days ago. */
  async oldLinesWith(word: string, days: number): Promise<{ file: string; line: string }[]> {
    try {
      const old = await git(this.root, [
        'rev-list',
        '-1',
        `--before=${days} days ago`,
        '--end-of-options',
        this.commit,
        '--',
      ]);
      const found =
        old &&
        (await git(
          this.root,
          ['grep', '-IzwF', '--no-color', '--no-line-number', '--no-column', '-e', word, old, '--'],
          { accept: [1] },
        ));
      return [...found.matchAll(/^\w+:(.*?)\0(.*)/gm)].map(([, file = '', line = '']) => ({ file, line }));
    } catch {
      return [];
    }
  }

  /** Empty when the commit lacks the file, or git can't say. */
  read(file: string): Promise<string> {
    if (file.includes('\n')) return Promise.resolve('');
    return new Promise((resolve) => {
      this.waiting.push({ file, resolve });
      if (!this.isRunning) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    while (this.waiting.length > 0) {
      const batch = this.waiting.splice(0);
      const input = batch.map(({ file }) => `${this.commit}:./${file}\n`).join('');
      let output = await gitBytes(this.root, ['cat-file', '--batch'], { input }).catch(() => Buffer.alloc(0));
      for (const { resolve } of batch) {
        const start = output.indexOf('\n') + 1;
        const size = /^[\da-f]+ \w+ (\d+)\n$/.exec(output.toString('utf8', 0, start))?.[1];
        const end = start + Number(size ?? 0);
        resolve(decodeText(output.subarray(start, end)));
        output = output.subarray(size === undefined ? start : end + 1);
      }
    }
    this.isRunning = false;
  }
}
