import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import type { CodeVersion } from './formats/format';

const VERSION = 'v2';
const LETTER = '.json';
/** An agent that tries an edit and takes it back should still hear what was found meanwhile. */
const OUTDATED_KEPT_FOR = 60_000;

interface Letter {
  text: string;
  at: number;
  /** It is told only while this is the code. */
  about?: CodeVersion;
  /** Of the letters with this key, which is a file name, only the first is told. */
  once?: string;
}

/** The top of the work tree. It is found without git, which would cost a hook more than all else that it does. */
export function workTreeOf(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return path.dirname(folder) === folder ? undefined : workTreeOf(path.dirname(folder));
}

function gitDirectoryOf(root: string): string {
  const dotGit = path.join(root, '.git');
  if (statSync(dotGit).isDirectory()) return dotGit;
  return path.resolve(root, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
}

/** What one session of an agent has yet to be told. Any process may post, and the next hook that is heard delivers. */
export class Mailbox {
  constructor(readonly folder: string) {}

  /** Nothing outside a repository. */
  static around(cwd: string, session: string): Mailbox | undefined {
    const root = workTreeOf(cwd);
    const name = session.replace(/[^\w-]/g, '_').slice(0, 120);
    return root === undefined
      ? undefined
      : new Mailbox(path.join(gitDirectoryOf(root), 'probative', 'mail', VERSION, name));
  }

  /** A letter replaces an unread one on the same topic. Topics are file names, and are delivered in their order. */
  post(topic: string, text: string, terms: Pick<Letter, 'about' | 'once'> = {}): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const draft = path.join(this.folder, `${process.pid}.tmp`);
    writeFileSync(draft, JSON.stringify({ text, at: Date.now(), ...terms }), { mode: 0o600 });
    renameSync(draft, path.join(this.folder, topic + LETTER));
  }

  has(topic: string): boolean {
    return existsSync(path.join(this.folder, topic + LETTER));
  }

  withdraw(topic: string): void {
    rmSync(path.join(this.folder, topic + LETTER), { force: true });
  }

  private letters(): [file: string, letter: Letter][] {
    const names = existsSync(this.folder)
      ? readdirSync(this.folder).filter((name) => name.endsWith(LETTER))
      : [];
    return names.sort().flatMap((name): [string, Letter][] => {
      const file = path.join(this.folder, name);
      try {
        return [[file, JSON.parse(readFileSync(file, 'utf8')) as Letter]];
      } catch {
        return [];
      }
    });
  }

  /** The repositories whose code the waiting letters are about. */
  roots(): string[] {
    return [...new Set(this.letters().flatMap(([, { about }]) => about?.root ?? []))];
  }

  /** Each letter goes to one taker, since only one can rename it. Gives whether it is still to be told. */
  private claim(file: string, { once }: Letter): boolean {
    const taken = path.join(this.folder, `${process.pid}.tmp`);
    try {
      renameSync(file, taken);
      if (once) writeFileSync(path.join(this.folder, `${once}.told`), '', { flag: 'wx' });
      return true;
    } catch {
      return false;
    } finally {
      rmSync(taken, { force: true });
    }
  }

  /** The letters that still hold. `present` has the code of each root. */
  take(present: Record<string, string | undefined> = {}): string[] {
    return this.letters().flatMap(([file, letter]) => {
      const { text, at, about } = letter;
      if (!about || present[about.root] === about.code) return this.claim(file, letter) ? text : [];
      if (about.root in present && Date.now() - at > OUTDATED_KEPT_FOR) rmSync(file, { force: true });
      return [];
    });
  }

  clear(): void {
    for (const [file] of this.letters()) rmSync(file, { force: true });
  }
}
