// Linux's barrier where namespaces are allowed: the run gets mounts, a network and process ids of its own.
import { mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { entriesIn, readText, statsOf } from '../files';
import { relativeInside } from '../paths';
import { listeningSockets } from './listeners';
import { inPlace, SET_UP_FAILED, SET_UP_STATUS, sharesNetwork, type BarrierRules, type Mount } from './rules';

const isUnder = (folder: string, file: string): boolean => relativeInside(folder, file) !== undefined;
/** Identifies a file by whichever path leads to it. Unlike `realpath`, it does not throw if the file has just gone. */
const identityOf = (file: string): string => {
  const stats = statsOf(file);
  return stats ? `${stats.dev} ${stats.ino}` : file;
};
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

/** Variables with which users move a tool's cache out of the home folder. */
const CACHE_VARIABLE = /CACHE|^(CARGO|GRADLE_USER|XDG_\w+)_HOME$|^(HOME|TMPDIR)$/i;

/** The folders where tools keep caches and temporary files. A run may write there, to a layer. */
export function toolFolders(env: NodeJS.ProcessEnv): string[] {
  const named = Object.entries(env).flatMap(([name, value = '']) =>
    CACHE_VARIABLE.test(name) && path.isAbsolute(value) ? value : [],
  );
  const points = mountTable().map(({ point }) => point);
  // A layer would hide what is mounted inside its folder, so the hidden folders in such a one get a layer each.
  const layerable = (folder: string): string[] =>
    points.some((point) => point !== folder && isUnder(folder, point))
      ? entriesIn(folder)
          .filter((entry) => entry.isDirectory() && entry.name.startsWith('.'))
          .flatMap(({ name }) => layerable(path.join(folder, name)))
      : [folder];
  const existing = [homedir(), '/tmp', '/var/tmp', tmpdir(), ...named].filter(
    (folder) => !isKernels(folder) && statsOf(folder)?.isDirectory(),
  );
  const folders = [...new Set(existing.flatMap((folder) => layerable(realpathSync.native(folder))))];
  return folders.filter((folder) => !folders.some((other) => other !== folder && isUnder(other, folder)));
}

/** A new network starts with its loopback down, and tests start servers on it. Debian may have no `ip`, but has Perl. */
const RAISE_LOOPBACK = `{ ip link set lo up || ifconfig lo up ||
  perl -e 'socket(S, 2, 2, 0); ioctl(S, 0x8914, $request = pack("a16 s x22", "lo", 0x49))'; } 2>/dev/null || :`;

const FIRST_DESCRIPTOR = 20;

/** Writes a Bash script that gets its paths as arguments, so that none is read as shell text. */
class MountScript {
  readonly values: string[] = [];
  /** Each source is opened before the first mount, since a mount may hide the path of the next source. */
  private readonly opened: string[] = [];
  private readonly steps: string[] = [];

  word(value: string): string {
    return `"\${${this.values.push(value)}}"`;
  }

  /** Returns a path that leads to the file whatever is mounted over it later. */
  open(file: string): string {
    // A socket file can't be opened, but its folder can.
    if (statsOf(file)?.isSocket())
      return `${this.open(path.dirname(file))}/${this.word(path.basename(file))}`;
    return `/proc/self/fd/${FIRST_DESCRIPTOR + this.opened.push(this.word(file)) - 1}`;
  }

  add(...steps: string[]): void {
    this.steps.push(...steps);
  }

  /** The command runs as a child, since the first process of a namespace ignores signals that it has no handler for. */
  toString(): string {
    const redirections = this.opened.map((file, at) => `${FIRST_DESCRIPTOR + at}<${file}`);
    return [
      `trap 'echo ${SET_UP_FAILED}.; exit ${SET_UP_STATUS}' EXIT`,
      'set -e; lay() { local PATH=/usr/sbin:/usr/bin:/sbin:/bin:$PATH',
      ...this.steps,
      `}; lay "$@" ${redirections.join(' ')}; set +e; trap - EXIT; trap : TERM; shift ${this.values.length}; "$@"; exit`,
    ].join('\n');
  }
}

const MOUNT = 'mount -n --no-canonicalize';
const readOnly = (point: string): string => `mount -n -o remount,bind,ro ${point}`;

/**
 * Some file systems can't hold a layer's writes, which then go to memory. Where the kernel makes no layer at all, as
 * before Linux 5.11, the folder stays as the earlier mounts left it.
 */
function layerStep(
  script: MountScript,
  { source, target, keptIn, without = [] }: Mount,
  name: string,
): string {
  const lower = script.open(source);
  const mode = ((statsOf(source)?.mode ?? 0o700) & 0o7777).toString(8);
  const overlay = (store: string): string =>
    `{ mkdir -p -m ${mode} ${store}upper ${store}work && ${MOUNT} -t overlay none \\
      -o lowerdir=${lower},upperdir=${store}upper,workdir=${store}work ${script.word(target)} 2>/dev/null; }`;
  if (keptIn) mkdirSync(keptIn, { recursive: true, mode: 0o700 });
  // The kernel takes a device with the number 0 in the layer for a deleted file.
  const hiding = without.map((file) => {
    const [folder, whole] = [path.dirname(file), file].map((each) => `${name}upper/${script.word(each)}`);
    return `{ mkdir -p ${folder} && mknod ${whole} c 0 0; } || :\n`;
  });
  return (
    hiding.join('') +
    [...(keptIn ? [overlay(`${script.open(keptIn)}/`)] : []), overlay(name), ':'].join(' || ')
  );
}

/** The arguments of Bash, inside new namespaces, that lay the mounts and then run the command after them. */
export function mountingArguments({ mounts, scratch, services }: BarrierRules, cwd: string): string[] {
  const script = new MountScript();
  const writablePoints = new Set(
    mountTable().flatMap(({ point, isWritable }) => (isWritable && !isKernels(point) ? point : [])),
  );
  // A mount that we can't enter can't be written to either.
  const close = (point: string): string =>
    `${readOnly(script.word(point))} 2>/dev/null || [ ! -w ${script.word(point)} ]`;
  const layers = script.word(path.join(scratch, 'layers'));
  script.add(`mkdir -p ${layers}`, `${MOUNT} -t tmpfs none ${layers}`, `cd ${layers}`);

  // A layer does not pass connections on to a socket file below it, so a granted one is mounted by itself.
  const granted = services.sockets.filter((file) => statsOf(file)?.isSocket());
  const all = [...mounts, ...granted.map((file) => inPlace(file, 'write'))];
  for (const [at, mount] of all.entries()) {
    const { source, target, access } = mount;
    if (access === 'layer') {
      script.add(layerStep(script, mount, `${at}-`));
      continue;
    }
    script.add(`${MOUNT} --rbind ${script.open(source)} ${script.word(target)}`);
    if (access === 'write') continue;
    const inner = [...writablePoints].filter((point) => point !== source && isUnder(source, point));
    script.add(
      readOnly(script.word(target)),
      ...inner.map((point) => close(target + point.slice(source.length))),
    );
  }
  for (const point of writablePoints) {
    const cover = all.findLast(({ target }) => isUnder(target, point));
    if (!cover) script.add(close(point));
    // A layer that could not be made leaves its mount point in view.
    else if (cover.access === 'layer')
      script.add(`[ ! ${script.word(point)} -ef ${script.open(point)} ] || ${close(point)}`);
  }
  // A read-only mount does not close a socket file, through which a database or Docker is reached.
  const grantedIds = granted.map(identityOf);
  for (const socket of listeningSockets().filter((file) => !grantedIds.includes(identityOf(file))))
    script.add(`mount -n --bind /dev/null ${script.word(socket)} 2>/dev/null || :`);
  script.add(
    `${MOUNT} -t tmpfs none /dev/shm 2>/dev/null || :`,
    ...(sharesNetwork(services) ? [] : [RAISE_LOOPBACK]),
    `cd ${script.word(cwd)}`,
  );
  // In POSIX mode Bash leaves BASH_ENV to the shell that runs the check.
  return ['--posix', '--norc', '-c', script.toString(), 'barrier', ...script.values];
}
