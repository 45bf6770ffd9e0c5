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
const EXTENSION = '.json';
/** An agent that tries an edit and takes it back should still hear what was found meanwhile. */
const OUTDATED_KEPT_FOR = 60_000;

/** The characters that one hook call may hand over. Agents cut longer context short, some at 10 KB. */
export const LONGEST_TEXT = 3000;

interface Message {
  text: string;
  at: number;
  /** It is delivered only while the code is in this state. */
  about?: CodeVersion;
  /** Of the messages with this key, which is a file name, only the first is delivered. */
  once?: string;
}

const outdatedMark = (file: string, { at }: Message): string => `${file}.${at}.outdated`;

/** The top of the work tree. It is found without git, which would cost a hook more than all else that it does. */
export function workTreeOf(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return path.dirname(folder) === folder ? undefined : workTreeOf(path.dirname(folder));
}

export function gitDirectoryOf(root: string): string {
  const dotGit = path.join(root, '.git');
  if (statSync(dotGit).isDirectory()) return dotGit;
  return path.resolve(root, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
}

/** What one session of an agent has yet to be told. Any process may post a message, and the next hook whose answer reaches the agent delivers it. */
export class Mailbox {
  constructor(readonly folder: string) {}

  /** Returns undefined outside a repository. */
  static around(cwd: string, session: string): Mailbox | undefined {
    const root = workTreeOf(cwd);
    const name = session.replace(/[^\w-]/g, '_').slice(0, 120);
    return root === undefined
      ? undefined
      : new Mailbox(path.join(gitDirectoryOf(root), 'probative', 'mail', VERSION, name));
  }

  /** A message replaces an unread one on the same topic. Topics are file names, and are delivered in their order. */
  post(topic: string, text: string, terms: Pick<Message, 'about' | 'once'> = {}): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const draft = path.join(this.folder, `${process.pid}.tmp`);
    writeFileSync(draft, JSON.stringify({ text, at: Date.now(), ...terms }), { mode: 0o600 });
    renameSync(draft, path.join(this.folder, topic + EXTENSION));
  }

  has(topic: string): boolean {
    return existsSync(path.join(this.folder, topic + EXTENSION));
  }

  withdraw(topic: string): void {
    rmSync(path.join(this.folder, topic + EXTENSION), { force: true });
  }

  private messages(): [file: string, message: Message][] {
    const names = existsSync(this.folder)
      ? readdirSync(this.folder).filter((name) => name.endsWith(EXTENSION))
      : [];
    return names.sort().flatMap((name): [string, Message][] => {
      const file = path.join(this.folder, name);
      try {
        return [[file, JSON.parse(readFileSync(file, 'utf8')) as Message]];
      } catch {
        return [];
      }
    });
  }

  /** The code that the waiting messages are about. Unless it `mayHaveChanged`, what was found outdated still is. */
  subjects(mayHaveChanged: boolean): CodeVersion[] {
    return this.messages().flatMap(([file, message]) =>
      message.about && (mayHaveChanged || !existsSync(outdatedMark(file, message))) ? message.about : [],
    );
  }

  /** Returns whether this process is to deliver the message. Only one process can rename its file. */
  private claim(file: string, { once }: Message): boolean {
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

  /**
   * Takes the messages that are still true, as many as fit in `room` characters. The others wait for the next call.
   * `present` has, for each root, the states of its code about which a message is still true.
   */
  take(present: Record<string, string[] | undefined> = {}, room = Infinity): string[] {
    const taken: string[] = [];
    for (const [file, message] of this.messages()) {
      const { text, at, about } = message;
      if (about && !present[about.root]?.includes(about.code)) {
        if (!(about.root in present)) continue;
        if (Date.now() - at > OUTDATED_KEPT_FOR) rmSync(file, { force: true });
        else writeFileSync(outdatedMark(file, message), '');
        continue;
      }
      // A message that is longer than any call allows is sent whole, in a call of its own.
      if (Math.min(text.length, LONGEST_TEXT) > room) break;
      if (!this.claim(file, message)) continue;
      taken.push(text);
      room -= text.length;
    }
    return taken;
  }

  clear(): void {
    for (const [file] of this.messages()) rmSync(file, { force: true });
  }
}
