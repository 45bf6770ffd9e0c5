// The servers that are listening on this machine, outside any run.
import { spawnSync } from 'node:child_process';
import { readText, statsOf } from '../files';

/** The TCP ports in a table of Linux's /proc/net, or in the output of macOS's `netstat -an`. */
export function portsIn(table: string): number[] {
  const linux = [...table.matchAll(/^ *\d+: \w+:(\w{4}) \w+:0000 0A /gm)];
  const mac = [...table.matchAll(/^tcp\S* +\d+ +\d+ +\S+\.(\d+) +\S+ +LISTEN/gm)];
  return [
    ...new Set([
      ...linux.map(([, port = '']) => Number.parseInt(port, 16)),
      ...mac.map(([, port]) => Number(port)),
    ]),
  ];
}

/** The socket files in Linux's /proc/net/unix that accept connections, or those in macOS's `netstat -an`. */
export function socketsIn(table: string): string[] {
  const line = /^(?:(?:\S+ +){3}00010000 +(?:\S+ +){3}|\w+ +stream +(?:\w+ +){6})(\/.*)$/gm;
  return [...new Set([...table.matchAll(line)].map(([, file = '']) => file))];
}

function tables(linuxNames: string[]): string {
  if (process.platform !== 'darwin')
    return linuxNames.map((name) => readText(`/proc/net/${name}`)).join('\n');
  const { error, stdout } = spawnSync('/usr/sbin/netstat', ['-an'], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  return error ? '' : stdout;
}

export const listeningPorts = (): number[] => portsIn(tables(['tcp', 'tcp6']));

export const listeningSockets = (): string[] =>
  socketsIn(tables(['unix'])).filter((file) => statsOf(file)?.isSocket());
