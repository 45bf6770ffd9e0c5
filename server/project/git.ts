import type { Readable } from 'node:stream';
import { simpleGit } from 'simple-git';
import { codeOf, messageOf, UserError } from '../platform/errors';

export interface GitOptions {
  /** Variables such as `GIT_INDEX_FILE`. Of the caller's own, only those that hold settings reach git. */
  env?: Record<string, string>;
  input?: string | Buffer;
  /** Exit statuses besides 0 that are an answer and not a fault. */
  accept?: number[];
  /** Gets what git wrote to standard error, whatever its exit status. */
  onErrorOutput?: (text: string) => void;
}

export class GitFailure extends Error {
  override readonly name = 'GitFailure';
}

const PARTIAL_CLONE =
  'This is a partial clone that lacks the files from before the change, and a replay fetches nothing. Run "git diff --stat COMMIT" once, with the commit before the change, so that git fetches them.';

/** No hook of the user's runs for our own index, and Git for Windows takes paths of any length. */
const OWN_SETTINGS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.longpaths=true'];

/** What git needs to find itself, the user's configuration and filters such as LFS. */
const INHERITED =
  /^(PATH|PATHEXT|HOME|USER|USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|PROGRAMDATA|SYSTEMROOT|XDG_CONFIG_HOME|TMPDIR|TEMP|TMP|DEVELOPER_DIR|LD_LIBRARY_PATH|SUDO_UID|GIT_(CONFIG_\w+|ATTR_NOSYSTEM|EXEC_PATH|CEILING_DIRECTORIES|DISCOVERY_ACROSS_FILESYSTEM))$/i;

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
      // The settings are the user's own, which their git obeys anyway.
      allowEnvironment: [...Object.keys(own), ...inherited.map(([name]) => name)],
      allowConfig: ['*'],
      unsafe: { allowUnsafeConfigEnvCount: true },
      completion: { onClose: true, onExit: false },
      input: () => options.input,
      errors: (error, { exitCode, stdErr, stdOut }) => {
        output = stdOut;
        options.onErrorOutput?.(Buffer.concat(stdErr).toString());
        if (exitCode === 0 || options.accept?.includes(exitCode)) return undefined;
        return stdErr.length > 0 ? Buffer.concat(stdErr) : (error ?? new Error(`exit status ${exitCode}`));
      },
    })
      .env({ ...Object.fromEntries(inherited), ...own })
      .outputHandler((_command, stdout) => skipSilenceDelay(stdout as Readable))
      .raw([...OWN_SETTINGS, ...args]);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || /spawn git ENOENT/.test(messageOf(error))) {
      throw new UserError('Git was not found. Install it, or add it to PATH, and try again.');
    }
    if (/promisor remote|lazy fetching disabled/.test(messageOf(error))) throw new GitFailure(PARTIAL_CLONE);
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
  return textOf(await gitBytes(cwd, args, options));
}

export const textOf = (output: Buffer): string => output.toString('utf8').replace(/\n$/, '');

/** The entries of a `-z` listing. */
export function entriesOf(listing: string): string[] {
  return listing.split('\0').filter(Boolean);
}
