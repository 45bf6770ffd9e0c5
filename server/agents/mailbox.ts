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

const VERSION = 'v1';
const LETTER = '.txt';

/** Found without git, which would cost a hook more than all else that it does. */
function gitDirectoryAround(folder: string): string | undefined {
  const dotGit = path.join(folder, '.git');
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return dotGit;
  if (stats) return path.resolve(folder, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
  return path.dirname(folder) === folder ? undefined : gitDirectoryAround(path.dirname(folder));
}

/** What one session of an agent has yet to be told. Any process may post, and the next hook that is heard delivers. */
export class Mailbox {
  constructor(readonly folder: string) {}

  /** Nothing outside a repository. */
  static around(cwd: string, session: string): Mailbox | undefined {
    const gitDir = gitDirectoryAround(cwd);
    const name = session.replace(/[^\w-]/g, '_').slice(0, 120);
    return gitDir === undefined
      ? undefined
      : new Mailbox(path.join(gitDir, 'probative', 'mail', VERSION, name));
  }

  /** A letter replaces an unread one on the same topic. Topics are file names, and are delivered in their order. */
  post(topic: string, text: string): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const draft = path.join(this.folder, `${process.pid}.tmp`);
    writeFileSync(draft, text, { mode: 0o600 });
    renameSync(draft, path.join(this.folder, topic + LETTER));
  }

  has(topic: string): boolean {
    return existsSync(path.join(this.folder, topic + LETTER));
  }

  withdraw(topic: string): void {
    rmSync(path.join(this.folder, topic + LETTER), { force: true });
  }

  /** Each letter goes to one taker, since only one can rename it. */
  take(): string[] {
    const letters = existsSync(this.folder)
      ? readdirSync(this.folder).filter((name) => name.endsWith(LETTER))
      : [];
    return letters.sort().flatMap((name) => {
      const taken = path.join(this.folder, `${process.pid}.tmp`);
      try {
        renameSync(path.join(this.folder, name), taken);
        return readFileSync(taken, 'utf8');
      } catch {
        return [];
      } finally {
        rmSync(taken, { force: true });
      }
    });
  }
}
