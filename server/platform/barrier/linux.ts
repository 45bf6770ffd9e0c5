import { realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { readText, statsOf } from '../files';
import { relativeInside } from '../paths';
import { SET_UP_FAILED, SET_UP_STATUS, toolCaches, type BarrierRules } from './rules';

const isUnder = (folder: string, file: string): boolean => relativeInside(folder, file) !== undefined;
const isKernels = (point: string): boolean => /^\/(proc|sys|dev)(\/|$)/.test(point);

function mountTable(): { point: string; isWritable: boolean }[] {
  return (readText('/proc/self/mountinfo') ?? '')
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [point = '', options = ''] = line.split(' ').slice(4);
      return {
        point: point.replace(/\\(\d{3})/g, (_whole, code: string) =>
          String.fromCharCode(Number.parseInt(code, 8)),
        ),
        isWritable: options.startsWith('rw'),
      };
    });
}

/** A database or Docker listens on a socket file, which neither a private network nor a read-only mount closes. */
function listeningSockets(): string[] {
  const lines = (readText('/proc/net/unix') ?? '').matchAll(/^(?:\S+ +){3}00010000 +(?:\S+ +){3}(\/.*)$/gm);
  const files = new Set([...lines].map(([, file = '']) => file));
  return [...files].filter((file) => statsOf(file)?.isSocket()).map((file) => realpathSync.native(file));
}

/** Where tools keep caches and temporary files. An overlay would hide what is mounted inside a folder. */
function foldersToLayer(points: string[]): string[] {
  const existing = [homedir(), '/tmp', '/var/tmp', tmpdir()].filter((each) => statsOf(each)?.isDirectory());
  const folders = [...new Set(existing.map((each) => realpathSync.native(each)))].filter(
    (folder) => !points.some((point) => point !== folder && isUnder(folder, point)),
  );
  return folders.filter((folder) => !folders.some((other) => other !== folder && isUnder(other, folder)));
}

/** The arguments of `bwrap` before the command. */
export function bubblewrapArguments({ mounts, isolation }: BarrierRules, cwd: string): string[] {
  const isolated = (): string[] => [
    ...['--unshare-net', '--ro-bind', '/', '/', '--dev', '/dev'],
    ...toolCaches().flatMap((folder) => ['--bind', folder, folder]),
    ...listeningSockets().flatMap((socket) => ['--ro-bind', '/dev/null', socket]),
  ];
  return [
    ...(isolation ? isolated() : ['--dev-bind', '/', '/']),
    ...mounts.flatMap(({ source, target, isWritable }) => [
      isWritable ? '--bind' : '--ro-bind',
      source,
      target,
    ]),
    ...['--chdir', cwd, '--'],
  ];
}

/** A new network starts with its loopback down, and tests start servers on it. Debian may have no `ip`, but has Perl. */
const RAISE_LOOPBACK = `{ ip link set lo up || ifconfig lo up ||
  perl -e 'socket(S, 2, 2, 0); ioctl(S, 0x8914, $request = pack("a16 s x22", "lo", 0x49))'; } 2>/dev/null || :`;

const FIRST_DESCRIPTOR = 20;

/**
 * The arguments of Bash, inside a new mount namespace, that lay the mounts and then run the command after them.
 * Paths are passed as arguments, so none is read as shell text.
 */
export function mountingArguments({ mounts, isolation }: BarrierRules, cwd: string): string[] {
  const values: string[] = [];
  const word = (value: string): string => `"\${${values.push(value)}}"`;
  const table = mountTable().filter(({ point }) => !isKernels(point));
  const writablePoints = [...new Set(table.flatMap(({ point, isWritable }) => (isWritable ? point : [])))];
  const readOnly = (point: string): string => `mount -n -o remount,bind,ro ${word(point)}`;
  // A mount that we can't enter can't be written to either.
  const closed = (point: string): string => `${readOnly(point)} 2>/dev/null || [ ! -w ${word(point)} ]`;

  // Each source is opened first, since a mount may hide the path of the next.
  const steps = mounts.map(({ source }, at) => `exec ${FIRST_DESCRIPTOR + at}<${word(source)}`);
  const layered = isolation ? foldersToLayer(table.map(({ point }) => point)) : [];
  if (isolation) {
    const scratch = word(isolation.scratch);
    steps.push(`mkdir ${scratch}/layers`, `mount -n -t tmpfs none ${scratch}/layers`, `cd ${scratch}/layers`);
    // Writes to these go to a layer in memory that ends with the run. Before Linux 5.11 they are refused.
    for (const [at, folder] of layered.entries()) {
      const options = `lowerdir=${folder.replace(/[\\:,]/g, '\\$&')},upperdir=upper${at},workdir=work${at}`;
      steps.push(
        `mkdir upper${at} work${at}`,
        `mount -n -t overlay none -o ${word(options)} ${word(folder)} 2>/dev/null ||
          { mount -n --bind ${word(folder)} ${word(folder)} && ${readOnly(folder)}; }`,
      );
    }
  }
  for (const [at, { source, target, isWritable }] of mounts.entries()) {
    steps.push(
      `mount -n --no-canonicalize --rbind /proc/self/fd/${FIRST_DESCRIPTOR + at} ${word(target)}`,
      `exec ${FIRST_DESCRIPTOR + at}<&-`,
    );
    const inner = writablePoints.filter((point) => point !== source && isUnder(source, point));
    if (!isWritable)
      steps.push(readOnly(target), ...inner.map((point) => closed(target + point.slice(source.length))));
  }
  if (isolation) {
    const isCovered = (point: string): boolean =>
      layered.includes(point) || mounts.some(({ target }) => isUnder(target, point));
    steps.push(
      ...writablePoints.filter((point) => !isCovered(point)).map(closed),
      ...listeningSockets().map((socket) => `mount -n --bind /dev/null ${word(socket)} 2>/dev/null || :`),
      'mount -n -t tmpfs none /dev/shm 2>/dev/null || :',
      RAISE_LOOPBACK,
    );
  }
  steps.push(`cd ${word(cwd)}`);
  const script = [
    `trap 'echo ${SET_UP_FAILED}.; exit ${SET_UP_STATUS}' EXIT`,
    'set -e; lay() { local PATH=/usr/sbin:/usr/bin:/sbin:/bin:$PATH',
    ...steps,
    `}; lay "$@"; set +e; shift ${values.length}; exec "$@"`,
  ].join('\n');
  // In POSIX mode Bash leaves BASH_ENV to the shell that runs the check.
  return ['--posix', '--norc', '-c', script, 'barrier', ...values];
}
