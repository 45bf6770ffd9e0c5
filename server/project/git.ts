import type { Readable } from 'node:stream';
import { simpleGit } from 'simple-git';
import { codeOf, messageOf, UserError } from '../platform/errors';

export interface GitOptions {
  /** Variables such as `GIT_INDEX_FILE`. Those of the caller's own environment never reach git. */
  env?: Record<string, string>;
  input?: string | Buffer;
  /** Exit statuses besides 0 that are an answer and not a fault. */
  accept?: number[];
}

export class GitFailure extends Error {}

/** What git needs to find itself, the user's configuration and filters such as LFS. */
const INHERITED =
  /^(PATH|PATHEXT|HOME|USER|USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|PROGRAMDATA|SYSTEMROOT|XDG_CONFIG_HOME|TMPDIR|TEMP|TMP|DEVELOPER_DIR|LD_LIBRARY_PATH)$/i;

/** Runs git in `cwd` and gives its standard output as bytes. It takes no optional lock, so the user's index stays as it is. */
export async function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const own = {
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
    LC_ALL: 'C',
    ...options.env,
  };
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  let output: Buffer[] = [];
  try {
    await simpleGit({
      baseDir: cwd,
      allowEnvironment: Object.keys(own),
      allowConfig: ['core.splitIndex', 'index.sparse', 'lfs.storage'],
      completion: { onClose: true, onExit: false },
      input: () => options.input,
      errors: (error, { exitCode, stdErr, stdOut }) => {
        output = stdOut;
        if (exitCode === 0 || options.accept?.includes(exitCode)) return undefined;
        return stdErr.length > 0 ? Buffer.concat(stdErr) : (error ?? new Error(`exit status ${exitCode}`));
      },
    })
      .env({ ...Object.fromEntries(inherited), ...own })
      .outputHandler((_command, stdout) => skipSilenceDelay(stdout as Readable))
      .raw(args);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || /spawn git ENOENT/.test(messageOf(error))) {
      throw new UserError('Git was not found. Install it, or add it to PATH, and try again.');
    }
    throw new GitFailure(
      `git ${args.find((arg) => /^[a-z-]+$/.test(arg) && arg[0] !== '-')}: ${messageOf(error).trim()}`,
    );
  }
  return Buffer.concat(output);
}

/** simple-git waits 50 ms after any command that printed nothing. An empty chunk spares the wait. */
function skipSilenceDelay(stdout: Readable): void {
  stdout.once('end', () => stdout.emit('data', Buffer.alloc(0)));
}

/** Runs git in `cwd` and gives its standard output without the final newline. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString('utf8').replace(/\n$/, '');
}

/** The entries of a `-z` listing. */
export function entriesOf(listing: string): string[] {
  return listing.split('\0').filter(Boolean);
}
