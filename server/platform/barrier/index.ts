import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../errors';
import { namesIn, remove } from '../files';
import { log } from '../log';
import { findProgram } from '../programs';
import { bubblewrapArguments, mountingArguments } from './linux';
import { inPlace, type BarrierRules } from './rules';
import { seatbeltArguments } from './seatbelt';

/** A way that the operating system offers to keep a run from the user's files. It guards against accidents only. */
export interface Barrier {
  name: string;
  /** Whether a folder can be shown at another path. */
  canMove: boolean;
  /** The program and arguments to put before a command. */
  prefix(rules: BarrierRules, cwd: string): string[];
}

/** Set to `off`, or to `bubblewrap` to prefer that. */
const SWITCH = 'PROBATIVE_BARRIER';

/** Those worth trying on this platform, best first. */
export function barriersFor(
  platform: NodeJS.Platform,
  find: (program: string) => string | undefined,
): Barrier[] {
  if (platform === 'darwin') {
    const prefix = (rules: BarrierRules): string[] => ['/usr/bin/sandbox-exec', ...seatbeltArguments(rules)];
    return [{ name: 'Seatbelt', canMove: false, prefix }];
  }
  if (platform !== 'linux') return [];
  const [unshare, bash, bwrap] = ['unshare', 'bash', 'bwrap'].map(find);
  const [user, group] = [process.getuid?.(), process.getgid?.()];
  const barriers: Barrier[] = [];
  const addNamespace = (flags: string[], then: string[]): void => {
    if (!unshare || !bash) return;
    barriers.push({
      name: 'a mount namespace',
      canMove: true,
      prefix: (rules, cwd) => [
        ...[unshare, '--mount', ...flags, ...(rules.isolation ? ['--net'] : [])],
        ...[bash, ...mountingArguments(rules, cwd), ...then],
      ],
    });
  };
  if (user === 0) addNamespace([], []);
  // Only root may mount, so a second user namespace gives the tests the user's own id back.
  const asUser = user === 0 ? [] : [unshare ?? '', `--map-user=${user}`, `--map-group=${group}`];
  addNamespace(['--map-root-user'], asUser);
  if (bwrap)
    barriers.push({
      name: 'bubblewrap',
      canMove: true,
      prefix: (rules, cwd) => [bwrap, ...bubblewrapArguments(rules, cwd)],
    });
  return barriers;
}

/** Some systems refuse user namespaces, or a sandbox inside a sandbox, so each barrier must first stop a write. */
async function holds(barrier: Barrier, isolated: boolean): Promise<boolean> {
  let folder: string | undefined;
  try {
    folder = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'probative-barrier-')));
    const [open, shut] = [path.join(folder, 'open'), path.join(folder, 'shut')];
    for (const each of [open, shut]) mkdirSync(each);
    const rules = isolated
      ? { mounts: [inPlace(open, true)], isolation: { scratch: open } }
      : { mounts: [inPlace(shut, false)] };
    const [program = '', ...args] = barrier.prefix(rules, open);
    const script = 'true > ../shut/file; true > written';
    await promisify(execFile)(program, [...args, '/bin/sh', '-c', script], { cwd: open, timeout: 60_000 });
    return namesIn(shut).length === 0 && namesIn(open).includes('written');
  } catch (error) {
    const { stderr } = error as { stderr?: string };
    log('barrier', `${barrier.name} is not usable: ${stderr || messageOf(error)}`);
    return false;
  } finally {
    if (folder) remove(folder);
  }
}

async function firstThatHolds(choice: string, isolated: boolean): Promise<Barrier | undefined> {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
  const barriers = choice === 'off' ? [] : barriersFor(process.platform, (name) => findProgram(name, env));
  barriers.sort((a, b) => Number(b.name === choice) - Number(a.name === choice));
  for (const barrier of barriers) if (await holds(barrier, isolated)) return barrier;
  return undefined;
}

const tried = new Map<string, Promise<Barrier | undefined>>();

/** The barrier that works here, found once a process. With `isolated`, it must also deny the network and outside writes. */
export function findBarrier(
  env: NodeJS.ProcessEnv = process.env,
  isolated = false,
): Promise<Barrier | undefined> {
  const choice = env[SWITCH] ?? process.env[SWITCH] ?? '';
  const key = `${choice} ${isolated}`;
  const found = tried.get(key) ?? firstThatHolds(choice, isolated);
  tried.set(key, found);
  return found;
}

export interface AvailableProtection {
  /** The barrier's name, if there is one. */
  barrier?: string;
  /** Whether a run can be denied the network and writes outside its sandbox. */
  canIsolate: boolean;
  summary: string;
}

export async function availableProtection(
  env: NodeJS.ProcessEnv = process.env,
): Promise<AvailableProtection> {
  const [barrier, isolating] = await Promise.all([findBarrier(env), findBarrier(env, true)]);
  const more = isolating ? ', and can be denied the network' : ', but cannot be denied the network';
  return {
    barrier: barrier?.name,
    canIsolate: barrier !== undefined && isolating !== undefined,
    summary: barrier
      ? `Replays run behind ${barrier.name}: they cannot write to the project${more}.`
      : 'No barrier is in force: replays run in a copy, with the paths that name the project rewritten.',
  };
}
