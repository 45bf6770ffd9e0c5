// Finds the barrier that works on this machine.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../errors';
import { namesIn, remove } from '../files';
import { log } from '../log';
import { findProgram } from '../programs';
import { listeningPorts } from './listeners';
import { mountingArguments } from './namespaces';
import { inPlace, NO_SERVICES, sharesNetwork, type Barrier } from './rules';
import { seatbeltArguments, systemFoldersAround } from './seatbelt';
import { supervisorPrefix } from './supervisor';

export type { Barrier } from './rules';

/** Set to `off`, or to `landlock` to prefer that. */
const SWITCH = 'PROBATIVE_BARRIER';

const SEATBELT: Barrier = {
  ...{ name: 'Seatbelt', hasMounts: false, hasOwnNetwork: false, isSupervised: false },
  prefix: (rules) => [
    '/usr/bin/sandbox-exec',
    ...seatbeltArguments(rules, {
      listeningPorts: listeningPorts(),
      systemFolders: systemFoldersAround(realpathSync.native(tmpdir())),
    }),
  ],
};

function namespaceBarriers(unshare: string, bash: string, perl: string | undefined): Barrier[] {
  const [user, group] = [process.getuid?.(), process.getgid?.()];
  const barrier = (flags: string[], then: string[]): Barrier => ({
    ...{ name: 'namespaces', hasMounts: true, hasOwnNetwork: true, isSupervised: perl !== undefined },
    prefix(rules, cwd) {
      const isShared = sharesNetwork(rules.services);
      return [
        ...[unshare, ...flags, '--mount', '--ipc', '--pid', '--kill-child', '--mount-proc'],
        ...[...(isShared ? [] : ['--net']), bash, ...mountingArguments(rules, cwd), ...then],
        ...(perl ? supervisorPrefix(perl, isShared ? 'filter' : 'watch', rules) : []),
      ];
    },
  });
  // Only root may mount, so a second user namespace gives the tests the user's own id back.
  return user === 0
    ? [barrier([], []), barrier(['--map-root-user'], [])]
    : [barrier(['--map-root-user'], [unshare, `--map-user=${user}`, `--map-group=${group}`])];
}

/** Those worth trying on this platform, best first. */
export function barriersFor(
  platform: NodeJS.Platform,
  find: (program: string) => string | undefined,
): Barrier[] {
  if (platform === 'darwin') return [SEATBELT];
  if (platform !== 'linux') return [];
  const [unshare, bash, perl] = ['unshare', 'bash', 'perl'].map(find);
  const barriers = unshare && bash ? namespaceBarriers(unshare, bash, perl) : [];
  if (perl)
    barriers.push({
      ...{ name: 'Landlock', hasMounts: false, hasOwnNetwork: false, isSupervised: true },
      prefix: (rules) => supervisorPrefix(perl, 'landlock', rules),
    });
  return barriers;
}

/** Some systems refuse user namespaces, or a sandbox inside a sandbox, so each barrier must first stop a write. */
async function holds(barrier: Barrier): Promise<boolean> {
  let folder: string | undefined;
  try {
    folder = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'probative-barrier-')));
    const [open, shut] = [path.join(folder, 'open'), path.join(folder, 'shut')];
    for (const each of [open, shut]) mkdirSync(each);
    const mounts = [inPlace(shut, 'read'), inPlace(open, 'write')];
    const [program = '', ...args] = barrier.prefix({ mounts, scratch: open, services: NO_SERVICES }, open);
    const script = 'true > ../shut/file; true > written';
    await promisify(execFile)(program, [...args, '/bin/sh', '-c', script], { cwd: open, timeout: 60_000 });
    return namesIn(shut).length === 0 && namesIn(open).includes('written');
  } catch (error) {
    const { stderr } = error as { stderr?: string };
    log('barrier', `Isolation by ${barrier.name} is not usable: ${stderr || messageOf(error)}`);
    return false;
  } finally {
    if (folder) remove(folder);
  }
}

async function firstThatHolds(choice: string): Promise<Barrier | undefined> {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
  const barriers = choice === 'off' ? [] : barriersFor(process.platform, (name) => findProgram(name, env));
  const isChosen = ({ name }: Barrier): number => Number(name.toLowerCase() === choice.toLowerCase());
  for (const barrier of barriers.sort((a, b) => isChosen(b) - isChosen(a)))
    if (await holds(barrier)) return barrier;
  return undefined;
}

const tried = new Map<string, Promise<Barrier | undefined>>();

/** The barrier that works here. It is tried once in each process. */
export function findBarrier(env: NodeJS.ProcessEnv = process.env): Promise<Barrier | undefined> {
  const choice = env[SWITCH] ?? process.env[SWITCH] ?? '';
  const found = tried.get(choice) ?? firstThatHolds(choice);
  tried.set(choice, found);
  return found;
}

export interface AvailableProtection {
  /** The barrier's name, if there is one. */
  barrier?: string;
  canIsolate: boolean;
  /** Whether a run gets ports of its own, so that it can't collide with the user's runs. */
  hasOwnNetwork: boolean;
  summary: string;
}

export async function availableProtection(
  env: NodeJS.ProcessEnv = process.env,
): Promise<AvailableProtection> {
  const barrier = await findBarrier(env);
  const ports = barrier?.hasOwnNetwork
    ? ''
    : " They share the machine's ports, so they give way to your own runs.";
  return {
    barrier: barrier?.name,
    canIsolate: barrier !== undefined,
    hasOwnNetwork: barrier?.hasOwnNetwork ?? false,
    summary: barrier
      ? `Replays are isolated by ${barrier.name}: they write only to their sandbox, and reach only servers and processes that they started.${ports}`
      : 'No barrier is in force: replays run in a copy of the project, but can reach your files, services and processes.',
  };
}
