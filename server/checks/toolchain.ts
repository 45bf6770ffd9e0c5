// What of its environment a check remembers, so that it can be replayed after the terminal is gone.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { redactLine } from '../shell/secrets';

/** The variables that chose a run's programs and libraries. */
export type ToolchainVariables = Record<string, string>;

/** These name a folder, but only where one run happened to stand. */
const PASSING = /^(PWD|OLDPWD|INIT_CWD|TMPDIR|TEMP|TMP|_|(VSCODE|ELECTRON|GIT|npm)_.*|.*_SOCK)$/i;
/** How version managers say which release is meant, as in PYENV_VERSION or RUSTUP_TOOLCHAIN. */
const NAMES_RELEASE = /(_VERSION|TOOLCHAIN|^CONDA_DEFAULT_ENV)$/;

function namesPlaces(value: string, flavour: path.PlatformPath): boolean {
  return value.split(flavour.delimiter).some((place) => flavour.isAbsolute(place) && existsSync(place));
}

/** Keeps what names places on this machine or a release. No token or password does either. */
export function toolchainOf(env: NodeJS.ProcessEnv, flavour: path.PlatformPath = path): ToolchainVariables {
  const isKept = ([name, value = '']: [string, string | undefined]): boolean =>
    !PASSING.test(name) &&
    !value.includes('://') &&
    redactLine(`${name}=${value}`) === `${name}=${value}` &&
    (/^(\w*)PATH$/i.test(name) || NAMES_RELEASE.test(name) || namesPlaces(value, flavour));
  return Object.fromEntries(Object.entries(env).filter(isKept)) as ToolchainVariables;
}
