import QuickLRU from 'quick-lru';
import path from 'node:path';
import { withVariables } from '../platform/system';
import { LANGUAGES } from '../languages';
import type { EnvironmentSupport } from '../languages/language';
import { foldersAbove, relativeInside } from '../platform/paths';
import type { CommandStart } from '../protocol/messages';
import { shellNamed, toBash } from '../shell/dialects';
import { stepsOf } from '../shell/steps';
import { forReplay } from './environment';

const MOST_TERMINALS = 100;

/** The repository that a command runs in. */
export interface Surroundings {
  root: string;
  /** Of the last check in this terminal, which an earlier window may have seen. */
  lastEnvironment(terminal: number): NodeJS.ProcessEnv | undefined;
}

const supports = (): Promise<EnvironmentSupport[]> =>
  Promise.all(LANGUAGES.flatMap((language) => language.environment?.() ?? []));

/** `env` with the toolchain that the project keeps for itself, such as a virtual environment. */
export async function projectEnvironment(
  root: string,
  directory = root,
  env = forReplay(process.env),
): Promise<NodeJS.ProcessEnv> {
  const folders = foldersAbove(`${relativeInside(root, directory) ?? ''}/.`).map((each) =>
    path.join(root, each),
  );
  return (await supports()).reduce((each, support) => support.ofProject(folders, each), env);
}

function afterSetting([program, ...args]: string[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = args.flatMap((arg): [string, string | null][] => {
    if (program === 'unset') return [[arg, null]];
    const [, name, typed = ''] = (program === 'export' && /^(\w+)=(.*)$/s.exec(arg)) || [];
    const value = typed.replace(/\$\{?(\w+)\}?/g, (_, other: string) => env[other] ?? '');
    return name && !/\$\(|`/.test(typed) ? [[name, value]] : [];
  });
  return withVariables(env, Object.fromEntries(settings));
}

/** The best that is known of each terminal's environment, for a command whose own process could not be read. */
export class Terminals {
  /** `isExact`: it was read from a process, and only checks have run since. */
  private readonly known = new QuickLRU<number | undefined, { env: NodeJS.ProcessEnv; isExact: boolean }>({
    maxSize: MOST_TERMINALS,
  });

  private lastOf({ processId, variables }: CommandStart, place?: Surroundings): NodeJS.ProcessEnv {
    const known = this.known.get(processId);
    if (known) return known.env;
    const stored = processId === undefined ? undefined : place?.lastEnvironment(processId);
    return forReplay(withVariables(withVariables(process.env, variables), stored ?? {}));
  }

  /** `read` is the environment of the command's own process, where that could be had. */
  async environmentOf(
    start: CommandStart,
    read: NodeJS.ProcessEnv | undefined,
    place: Surroundings | undefined,
  ): Promise<NodeJS.ProcessEnv> {
    if (read) this.known.set(start.processId, { env: read, isExact: true });
    const env = withVariables(this.lastOf(start, place), read ? {} : (start.reported ?? {}));
    if (!place || this.known.get(start.processId)?.isExact) return env;
    return projectEnvironment(place.root, start.directory, env);
  }

  /** Follows what a line that has ended did to its shell. One that is no check may have done more than shows. */
  async noteEnd(start: CommandStart, line: string, isCheck: boolean, place?: Surroundings): Promise<void> {
    const { directory: cwd, shell, processId } = start;
    const isExact = isCheck && (this.known.get(processId)?.isExact ?? false);
    let env = this.lastOf(start, place);
    const { steps } = await stepsOf((await toBash(line, shellNamed(shell), cwd)).line, {
      cwd,
      root: cwd,
      env,
    });
    for (const { argv, directory = cwd } of steps.filter(({ nested }) => !nested))
      env = (await supports()).reduce(
        (each, support) => support.after(argv, directory, each),
        afterSetting(argv, env),
      );
    this.known.set(processId, { env, isExact });
  }
}
