import { inPlace, toolCaches, type BarrierRules } from './rules';

const ISOLATION = [
  '(deny network*)',
  // Tools talk to their own children through sockets in the temporary folder.
  '(allow network-bind (local unix-socket (subpath (param "SCRATCH"))))',
  '(allow network-outbound (remote unix-socket (subpath (param "SCRATCH"))))',
  '(deny file-write*)',
  '(allow file-write* (subpath "/dev"))',
];

/** The arguments of `sandbox-exec` before the command. Paths are parameters, so none is read as part of the profile. */
export function seatbeltArguments({ mounts: given, isolation }: BarrierRules): string[] {
  const mounts = [...(isolation ? toolCaches().map((folder) => inPlace(folder, true)) : []), ...given];
  // Of the rules that match, the last one wins.
  const profile = [
    '(version 1)',
    '(allow default)',
    ...(isolation ? ISOLATION : []),
    ...mounts.map(
      ({ isWritable }, at) => `(${isWritable ? 'allow' : 'deny'} file-write* (subpath (param "P${at}")))`,
    ),
  ];
  return [
    ...mounts.flatMap(({ source }, at) => ['-D', `P${at}=${source}`]),
    ...(isolation ? ['-D', `SCRATCH=${isolation.scratch}`] : []),
    ...['-p', profile.join('\n')],
  ];
}
