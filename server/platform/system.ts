// Small facts in which the operating systems differ.
import { homedir } from 'node:os';

export interface SystemTraits {
  /** The name of Python where no virtual environment is active. */
  python: string;
  /** Whether files have a bit that makes them executable. */
  hasFileModes: boolean;
  /** Whether PowerShell is the usual shell. It then leaves patterns such as `*.js` for programs to expand. */
  isWindows: boolean;
}

export function traitsOf(platform = process.platform): SystemTraits {
  const isWindows = platform === 'win32';
  return { python: isWindows ? 'python' : 'python3', hasFileModes: !isWindows, isWindows };
}

export const SYSTEM = traitsOf();

/** The home folder as these variables name it. */
export function homeIn(env: NodeJS.ProcessEnv, platform = process.platform): string {
  return (platform === 'win32' ? env.USERPROFILE : env.HOME) ?? homedir();
}

/** `env` with these variables set, or unset by `null`. On Windows names have no case. */
export function withVariables(
  env: NodeJS.ProcessEnv,
  variables: Record<string, string | null | undefined>,
  platform = process.platform,
): NodeJS.ProcessEnv {
  const fold = (name: string): string => (platform === 'win32' ? name.toUpperCase() : name);
  const entries = [...Object.entries(env), ...Object.entries(variables)];
  const all = new Map(entries.map(([name, value]) => [fold(name), value]));
  return Object.fromEntries(
    [...all].filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
}
