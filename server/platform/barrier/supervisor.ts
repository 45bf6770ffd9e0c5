// Starts probes/supervisor.pl, and reads what it refused.
import path from 'node:path';
import { readText, remove } from '../files';
import { assetPath } from '../paths';
import { listeningPorts } from './listeners';
import { isLoopback, writableFolders, type BarrierRules } from './rules';

const logOf = ({ scratch }: BarrierRules): string => path.join(scratch, 'refused');

/**
 * `watch`: the run has its own network, so the supervisor only reports, and the run goes on without it if the kernel
 * offers none. `filter`: the network is shared. `landlock`: files and processes are shared too.
 */
export type SupervisorMode = 'watch' | 'filter' | 'landlock';

export function supervisorPrefix(perl: string, mode: SupervisorMode, rules: BarrierRules): string[] {
  const { hosts, sockets, dns } = rules.services;
  return [
    // Perl warns about a locale that is not installed. Taint mode makes it ignore PERL5OPT and PERL5LIB.
    ...['/usr/bin/env', 'PERL_BADLANG=0', perl, '-t', '-X', assetPath('probes', 'supervisor.pl')],
    ...[`mode=${mode}`, `log=${logOf(rules)}`, ...(dns ? ['dns=1'] : [])],
    ...hosts.map(({ ip, port }) => `host=${isLoopback(ip) ? 'loopback' : ip} ${port ?? '*'}`),
    ...sockets.map((file) => `socket=${file}`),
    ...(mode === 'landlock' ? writableFolders(rules).map((folder) => `write=${folder}`) : []),
    '--',
  ];
}

/** The addresses that were refused since the last call. A local port on which nothing listens is no service. */
export function takeRefusals(rules: BarrierRules): string[] {
  const lines = [...new Set(readText(logOf(rules))?.split('\n').filter(Boolean))];
  remove(logOf(rules));
  const tried = lines.filter((line) => !line.startsWith('own ') && !lines.includes(`own ${line}`));
  let ports: number[] | undefined;
  return tried.filter((address) => {
    const port = /^127\.0\.0\.1:(\d+)$/.exec(address)?.[1];
    if (port) return (ports ??= listeningPorts()).includes(Number(port));
    // A resolver also tries a name with each search domain after it.
    return address.startsWith('/') || !tried.some((other) => address.startsWith(`${other}.`));
  });
}
