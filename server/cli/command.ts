import { parseArgs, type ParseArgsConfig } from 'node:util';
import { messageOf, UserError } from '../platform/errors';

export const EXIT = { ok: 0, refused: 1, usage: 2, undecided: 3 } as const;

/** What each module in commands/ exports. */
export interface Command {
  /** Printed for `probative NAME --help`. */
  help: string;
  /** Gives the exit status. A `UserError` is printed and exits with 2. */
  run(args: string[]): Promise<number>;
}

type Options = NonNullable<ParseArgsConfig['options']>;
type Parsed<T extends Options> = ReturnType<typeof parseArgs<{ options: T; allowPositionals: true }>>;

/** Splits the arguments into flags, other words, and what follows `--`. */
export function readArguments<T extends Options>(args: string[], options: T): Parsed<T> & { rest: string[] } {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  try {
    return {
      ...parseArgs({ args: args.slice(0, end), options, allowPositionals: true }),
      rest: args.slice(end + 1),
    };
  } catch (error) {
    throw new UserError(`${messageOf(error).split(/\.\s/)[0]}. Add --help to see the options.`);
  }
}

/** The one object that `--json` prints. */
export function printJson(fields: object): void {
  process.stdout.write(`${JSON.stringify({ schema: 1, ...fields }, null, 2)}\n`);
}
