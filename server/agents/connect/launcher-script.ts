import { homedir } from 'node:os';
import path from 'node:path';
import { assetPath } from '../../platform/paths';
import { quote } from '../../shell/words';
import type { AgentId, HookOrigin } from '../formats/format';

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
  "Written by Probative (launcher v1). Agents' hooks start it. Once Probative is gone, it does nothing.";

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
    'chcp 65001 >nul',
    `set "cli=${literal(cli)}"`,
    `set "runtime=${literal(runtime)}"`,
    ...(versions
      ? [`if not exist "%cli%" for /d %%d in ("${literal(versions)}*") do set "cli=%%d\\dist\\probative.cjs"`]
      : []),
    'if not exist "%runtime%" set "runtime=node"',
    'set ELECTRON_RUN_AS_NODE=1',
    'if exist "%cli%" "%runtime%" "%cli%" %*',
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
    '[ -f "$cli" ] || exit 0',
    '[ -x "$runtime" ] || runtime=$(command -v node) || exit 0',
    'ELECTRON_RUN_AS_NODE=1 exec "$runtime" "$cli" "$@"',
  ];
}

export function launcherScript(host: Host): string {
  return host.platform === 'win32'
    ? `${windowsScript(host).join('\r\n')}\r\n`
    : `${posixScript(host).join('\n')}\n`;
}

/**
 * The line for an agent's settings, which any shell reads alike. It may be committed: it names no user's folder where
 * that can be helped, and succeeds on a machine without the launcher, since Copilot refuses a tool whose hook fails.
 */
export function hookCommand(agent: AgentId, host: Host, origin?: HookOrigin): string {
  const words = `hook ${agent}${origin ? ` --via ${origin}` : ''}`;
  const launcher = launcherPath(host);
  if (host.platform === 'win32') {
    const file = launcher.replaceAll('\\', '/');
    return /^[\w:/.-]+$/.test(file)
      ? `${file} ${words}`
      : `powershell -NoProfile -Command "& '${file.replaceAll("'", "''")}' ${words}"`;
  }
  const escaped = (text: string): string => text.replace(/["$`\\]/g, '\\$&');
  const file = launcher.startsWith(`${host.home}/`)
    ? `$HOME${escaped(launcher.slice(host.home.length))}`
    : escaped(launcher);
  return `sh -c ${quote(`"${file}" ${words} || true`)}`;
}

/** Ours in any form, also one written by hand, such as `npx probative hook claude`. */
export function isHookCommand(agent: AgentId, command: string): boolean {
  return new RegExp(String.raw`\bprobative(\.cmd|\.cjs)?['"]? hook ${agent}\b`).test(command);
}
