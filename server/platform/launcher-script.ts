// The script that agents' hooks start, and the lines that start it, for each system.
import { homedir } from 'node:os';
import path from 'node:path';
import { assetPath } from './paths';
import { quote } from './text';

export interface Host {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
  /** Node.js, or the editor's own runtime. */
  runtime: string;
  cli: string;
}

export const thisHost = (): Host => ({
  platform: process.platform,
  env: process.env,
  home: homedir(),
  runtime: process.execPath,
  cli: assetPath('probative.cjs'),
});

/** Settings name this script and never the extension's folder, whose name changes with each update. */
export function launcherPath({ platform, env, home }: Host): string {
  if (platform !== 'win32')
    return path.posix.join(env.XDG_DATA_HOME || path.posix.join(home, '.local/share'), 'probative/probative');
  return path.win32.join(
    env.LOCALAPPDATA ?? path.win32.join(home, 'AppData/Local'),
    'probative/probative.cmd',
  );
}

const NOTE =
  "Written by Probative (launcher v1). Agents' hooks start it. Once Probative is gone, it lets the agent go on.";

const GONE = 'probative: The CLI or Node.js was not found, so this hook did nothing.';

/** An extension's folder up to its version, for finding the next version before that has ever started. */
const versionlessPart = (cli: string): string | undefined =>
  /^(.*[/\\]probative\.probative-)\d/.exec(cli)?.[1];

function windowsScript({ runtime, cli }: Host): string[] {
  const literal = (file: string): string => file.replaceAll('%', '%%');
  const versions = versionlessPart(cli);
  return [
    '@echo off',
    `rem ${NOTE}`,
    'setlocal',
    // Without an input of its own, chcp would read and discard the hook's.
    'chcp 65001 <nul >nul',
    `set "cli=${literal(cli)}"`,
    `set "runtime=${literal(runtime)}"`,
    ...(versions
      ? [`if not exist "%cli%" for /d %%d in ("${literal(versions)}*") do set "cli=%%d\\dist\\probative.cjs"`]
      : []),
    'if not exist "%runtime%" set "runtime=node"',
    'set ELECTRON_RUN_AS_NODE=1',
    'if not exist "%cli%" goto gone',
    '"%runtime%" "%cli%" %*',
    // cmd.exe sets the status 9009 when it cannot find the program.
    'if not errorlevel 9009 exit /b 0',
    ':gone',
    `echo ${GONE} >&2`,
    'echo {}',
    'exit /b 0',
  ];
}

function posixScript({ runtime, cli }: Host): string[] {
  const versions = versionlessPart(cli);
  return [
    '#!/bin/sh',
    `# ${NOTE}`,
    `cli=${quote(cli)}`,
    `runtime=${quote(runtime)}`,
    ...(versions ? [`[ -f "$cli" ] || for cli in ${quote(versions)}*/dist/probative.cjs; do :; done`] : []),
    `gone() { echo ${quote(GONE)} >&2; echo {}; exit 0; }`,
    '[ -f "$cli" ] || gone',
    '[ -x "$runtime" ] || runtime=$(command -v node) || gone',
    'ELECTRON_RUN_AS_NODE=1 exec "$runtime" "$cli" "$@"',
  ];
}

export function launcherScript(host: Host): string {
  return host.platform === 'win32'
    ? `${windowsScript(host).join('\r\n')}\r\n`
    : `${posixScript(host).join('\n')}\n`;
}

/** The lines that start one hook. */
export interface HookCommand {
  /** The line for this system, which each of its shells reads alike. */
  own: string;
  /** These two may be committed: they succeed without the launcher, and avoid naming a user's folder. */
  posix: string;
  powershell: string;
}

function posixCommand(words: string, fallback: string, host: Host): string {
  const launcher = launcherPath(host.platform === 'win32' ? { ...host, platform: 'linux', env: {} } : host);
  const escaped = (text: string): string => text.replace(/["$`\\]/g, '\\$&');
  const file = launcher.startsWith(`${host.home}/`)
    ? `$HOME${escaped(launcher.slice(host.home.length))}`
    : escaped(launcher);
  return `sh -c ${quote(`"${file}" ${words} || ${fallback}`)}`;
}

function windowsCommand(words: string, host: Host): string {
  const file = launcherPath(host).replaceAll('\\', '/');
  return /^[\w:/.-]+$/.test(file)
    ? `${file} ${words}`
    : `powershell -NoProfile -Command "& '${file.replaceAll("'", "''")}' ${words}"`;
}

/** `fallback` answers where the launcher is missing. With `endsWell`, the POSIX line also succeeds in PowerShell. */
export function launcherCommands(
  words: string,
  host: Host,
  { fallback, endsWell }: { fallback: string; endsWell: boolean },
): HookCommand {
  const posix = posixCommand(words, fallback, host) + (endsWell ? '; exit 0' : '');
  return {
    own: host.platform === 'win32' ? windowsCommand(words, host) : posix,
    posix,
    powershell: `try { & "$env:LOCALAPPDATA/probative/probative.cmd" ${words} } catch {}; exit 0`,
  };
}
