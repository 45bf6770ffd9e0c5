import { decodeText } from '../../platform/files';
import { git, gitBytes } from '../../project/git';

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
