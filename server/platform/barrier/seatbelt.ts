import type { BarrierRules } from './rules';

/** The arguments of `sandbox-exec` before the command. Paths are parameters, so none is read as part of the profile. */
export function seatbeltArguments({ mounts, isolation }: BarrierRules): string[] {
  // Of the rules that match, the last one wins.
  const profile = [
    '(version 1)',
    '(allow default)',
    ...(isolation ? ['(deny network*)', '(deny file-write*)', '(allow file-write* (subpath "/dev"))'] : []),
    ...mounts.map(
      ({ isWritable }, at) => `(${isWritable ? 'allow' : 'deny'} file-write* (subpath (param "P${at}")))`,
    ),
  ];
  return [...mounts.flatMap(({ source }, at) => ['-D', `P${at}=${source}`]), '-p', profile.join('\n')];
}
