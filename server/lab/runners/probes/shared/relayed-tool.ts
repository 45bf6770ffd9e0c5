import path from 'node:path';

/** What the relay reads from `plan.json` in a tool's folder. */
export interface RelayPlan {
  /** The sandbox's root. Absolute. */
  root: string;
  /** The tests to run, in the tool's own terms. */
  only?: { file: string; id: string }[];
}

export interface RelayContext extends RelayPlan {
  /** The tool's folder in the scratch space. */
  folder: string;
  cwd: string;
  /** The tool's environment, which may be changed. */
  env: NodeJS.ProcessEnv;
}

/** Follows one test run's output. */
export interface OutputFollower {
  /** What to print in place of a line, ending included. */
  show(line: string): string;
  isCompiling(): boolean;
}

export type Relayed =
  /** It installs or publishes. */
  | { kind: 'skip' }
  | { kind: 'plain' | 'lint'; args: string[] }
  | { kind: 'tests'; args: string[]; follower: OutputFollower };

/** Decides what a call of one toolchain program becomes in a replay. */
export type RelayedTool = (args: string[], context: RelayContext) => Relayed;

/** The last line of the log of a run that was not ended from outside. */
export const END_OF_LOG = '\0';

/** Set when the check is a suite of tests, of which a lint step is no part. */
export const SKIPS_LINTS = 'PROBATIVE_SKIPS_LINTS';

/** Windows takes 32,767 characters on a command line, and Linux 131,072 in one argument. */
export const LONGEST_SELECTION = process.platform === 'win32' ? 24_000 : 100_000;

export function isInside(root: string, file: string): boolean {
  const relative = path.relative(root, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

/** The arguments before `separator`, and those after it. */
export function splitAt(args: string[], separator: RegExp): [string[], string[]] {
  const at = args.findIndex((arg) => separator.test(arg));
  return at < 0 ? [args, []] : [args.slice(0, at), args.slice(at + 1)];
}

/** Leads the files that these flags would write outside the sandbox into the scratch space. */
export function withOutputsInside(
  args: string[],
  flag: RegExp,
  { root, cwd, folder }: RelayContext,
): string[] {
  const inside = (file: string): string =>
    isInside(root, path.resolve(cwd, file)) ? file : path.join(folder, `output-${path.basename(file)}`);
  return args.map((arg, at) => {
    const [name = '', ...value] = arg.split('=');
    if (flag.test(name) && value.length > 0) return `${name}=${inside(value.join('='))}`;
    return flag.test(args[at - 1] ?? '') ? inside(arg) : arg;
  });
}
