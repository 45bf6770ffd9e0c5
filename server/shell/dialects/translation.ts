import path from 'node:path';
import { globSync } from 'tinyglobby';
import { quote } from '../words';

/** Linux passes no longer script to a shell. */
const LONGEST_EXPANSION = 100_000;

/** A line of another shell, as Bash must be given it to do the same. */
export interface Translation {
  line: string;
  /** The first part that has no sure equal in Bash. The line then serves only to tell that it holds a check. */
  unsupported?: string;
  /** A pattern that matches no file, for which the shell may have refused the whole line. */
  unmatched?: string;
}

/** What a translator notes on its way through a line. */
export class Translator {
  readonly notes: Omit<Translation, 'line'> = {};

  /** `directory` is where the next command runs, while that can be told. */
  constructor(public directory: string | undefined) {}

  refuse(text: string): void {
    this.notes.unsupported ??= text;
  }

  enter(folder: string | undefined): void {
    const isPlain = folder !== undefined && this.directory !== undefined && !/^[-~]/.test(folder);
    this.directory = isPlain ? path.resolve(this.directory ?? '', folder) : undefined;
  }

  /** The files for a glob, as Bash words. The Bash of macOS has no pattern that descends through folders. */
  expand(glob: string, typed: string): string | undefined {
    if (this.directory === undefined || glob.startsWith('~')) return void this.refuse(typed);
    const options = { onlyFiles: false, expandDirectories: false, followSymbolicLinks: false };
    const files = globSync(glob, { ...options, cwd: this.directory, absolute: path.isAbsolute(glob) })
      .map((file) => (glob.startsWith('./') ? './' : '') + file.replace(/\/$/, ''))
      .sort();
    if (files.length === 0) this.notes.unmatched ??= typed;
    const words = files.map(quote).join(' ');
    if (words.length > LONGEST_EXPANSION) return void this.refuse(typed);
    return words || undefined;
  }
}
