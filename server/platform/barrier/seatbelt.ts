// macOS's barrier. A run shares the machine's ports, so those that were listening before it started are closed.
import { inPlace, isLoopback, writableFolders, type BarrierRules } from './rules';

export interface MacSurroundings {
  listeningPorts: number[];
  /** The real paths of the user's temporary and cache folders under /var/folders, which Apple's own tools always use. */
  systemFolders: string[];
}

/** Seatbelt knows only two hosts: this machine, and any. */
function networkRules({ services }: BarrierRules, listeningPorts: number[]): string[] {
  const outbound = (action: string, address: string): string =>
    `(${action} network-outbound (remote ip "${address}"))`;
  const opened = (host: string, port: number | undefined): string[] => [
    outbound('allow', `${host}:${port ?? '*'}`),
  ];
  const [local, remote] = [true, false].map((wanted) =>
    services.hosts.filter(({ ip }) => isLoopback(ip) === wanted),
  );
  return [
    '(deny network-outbound)',
    ...(remote ?? []).flatMap(({ port }) => opened('*', port)),
    ...opened('localhost', undefined),
    ...listeningPorts.map((port) => outbound('deny', `localhost:${port}`)),
    ...(local ?? []).flatMap(({ port }) => opened('localhost', port)),
  ];
}

/** The arguments of `sandbox-exec` before the command. Paths are parameters, so none is read as part of the profile. */
export function seatbeltArguments(rules: BarrierRules, surroundings: MacSurroundings): string[] {
  const paths: string[] = [];
  const under = (file: string): string => `(subpath (param "P${paths.push(file) - 1}"))`;
  const mounts = [...surroundings.systemFolders.map((folder) => inPlace(folder, 'write')), ...rules.mounts];
  const { sockets, dns } = rules.services;
  const openSockets = [
    ...writableFolders(rules),
    ...sockets,
    ...(dns ? ['/private/var/run/mDNSResponder'] : []),
  ];
  // Of the rules that match, the last one wins.
  const profile = [
    '(version 1)',
    '(allow default)',
    '(deny signal)',
    '(allow signal (target same-sandbox))',
    // No setuid program starts inside a sandbox. This one only lists processes.
    '(allow process-exec (literal "/bin/ps") (with no-sandbox))',
    ...networkRules(rules, surroundings.listeningPorts),
    ...openSockets.map((file) => `(allow network-outbound (remote unix-socket ${under(file)}))`),
    '(deny file-write*)',
    '(allow file-write* (subpath "/dev"))',
    ...mounts.map(
      ({ source, access }) => `(${access === 'write' ? 'allow' : 'deny'} file-write* ${under(source)})`,
    ),
  ];
  return [...paths.flatMap((file, at) => ['-D', `P${at}=${file}`]), '-p', profile.join('\n')];
}

/** macOS keeps a user's temporary folder `T` beside the cache folder `C`. */
export function systemFoldersAround(temporary: string): string[] {
  const parent = /^(\/private\/var\/folders\/[^/]+\/[^/]+)\/T(\/|$)/.exec(temporary)?.[1];
  return parent ? [`${parent}/T`, `${parent}/C`] : [];
}
