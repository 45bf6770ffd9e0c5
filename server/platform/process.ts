import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { constants, setPriority, uptime } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Confinement } from './barrier/confinement';
import { SET_UP_FAILED, SET_UP_STATUS } from './barrier/rules';
import { codeOf, UserError } from './errors';
import { readText } from './files';
import { OutputBuffer } from './output-buffer';
import { assetPath } from './paths';
import { findProgram } from './programs';
import { quote } from './text';

export interface ShellRun {
  script: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Milliseconds after which the script and all that it started are ended. */
  deadline: number;
  /** While this says yes, given the output so far, the deadline's clock has not started. */
  isWarmingUp?: (output: string) => boolean;
  /** The `performance.now()` at which it is ended, warming up or not. */
  latestEnd?: number;
  confinement?: Confinement;
  lowPriority?: boolean;
  signal?: AbortSignal;
}

export interface ShellResult {
  /** Absent when the script was ended by a signal. */
  exitCode?: number;
  timedOut: boolean;
  /** Standard output and error in the order written. */
  output: string;
  duration: number;
}

export interface RunningShell {
  ended: Promise<ShellResult>;
  /** Gives the output and the time so far, and starts both anew under another deadline. */
  lap(deadline: number): Pick<ShellResult, 'output' | 'duration'>;
}

const RUN_MARK = 'PROBATIVE_RUN';
const LONGEST_WARM_UP = 30 * 60_000;
const POLL_INTERVAL = 250;

/** Milliseconds between SIGTERM and SIGKILL, for a run that may have something of the user's to clean up. */
const GRACE_PERIOD = 5000;

/** Standard input is a pipe that closes when we die, however we die. A watcher then ends the process group. */
function watchdog(needsGrace: boolean): string {
  const warning = needsGrace ? `trap '' TERM; kill -TERM 0; sleep ${GRACE_PERIOD / 1000}; ` : '';
  return `exec 3<&0 </dev/null 2>&1\n( { read -r _ <&3; ${warning}kill -KILL 0; } >/dev/null 2>&1 & )\nexec 3<&-\n`;
}

/** Bash where there is one. On Windows that is the one which ships with Git, never the launcher of WSL. */
export function findShell(
  env: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
  exists: (file: string) => boolean = existsSync,
  programsOfGit = (git: string): string => spawnSync(git, ['--exec-path'], { encoding: 'utf8' }).stdout ?? '',
): string {
  if (platform !== 'win32') return ['/bin/bash', '/usr/bin/bash', '/usr/local/bin/bash'].find(exists) ?? 'sh';
  const git = findProgram('git', env, { platform, isFile: exists });
  const above = (file: string): string | undefined =>
    ['../..', '../../..'].map((up) => path.win32.join(file, up, 'bin', 'bash.exe')).find(exists);
  // Under Scoop, git.exe is a shim in another folder.
  const bash = git && (above(git) ?? above(programsOfGit(git).trim()));
  if (bash) return bash;
  throw new UserError(
    'Replay needs the Bash that ships with Git for Windows. Install it and put git.exe on PATH.',
  );
}

/** How Bash is given a script. Git's Bash cuts a long argument and halves its backslashes, but leaves a variable whole. */
export function scriptArgument(
  script: string,
  platform = process.platform,
): { argument: string; env: NodeJS.ProcessEnv } {
  return platform === 'win32'
    ? { argument: 'export -n PROBATIVE_SCRIPT; eval "$PROBATIVE_SCRIPT"', env: { PROBATIVE_SCRIPT: script } }
    : { argument: script, env: {} };
}

/** macOS drops `DYLD_*` variables when it starts one of its own programs, such as Bash. The script sets them again. */
export function restoringLibraryPaths(env: NodeJS.ProcessEnv, platform = process.platform): string {
  const lost = Object.entries(env).filter(([name]) => platform === 'darwin' && /^DYLD_\w+$/.test(name));
  return lost.map(([name, value = '']) => `export ${name}=${quote(value)}\n`).join('');
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Tells this process from any other that had or will have its id. Only Linux says so without starting a program. */
export function startOf(pid: number): string | undefined {
  const ticks = readText(`/proc/${pid}/stat`)
    ?.replace(/^.*\) /s, '')
    .split(' ')[19];
  return ticks && `${readText('/proc/sys/kernel/random/boot_id')?.trim()} ${ticks}`;
}

/** Whether a process that ran at time `at`, with that `startOf`, still runs. Its id may have gone to another since. */
export function isStillRunning(pid: number, at: number, processStart?: string): boolean {
  if (!isAlive(pid)) return false;
  return processStart ? startOf(pid) === processStart : at > Date.now() - uptime() * 1000;
}

function kill(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

/** The processes with this mark in a listing of `ps` that shows each id and environment. */
export function markedIn(listing: string, mark: string): number[] {
  return listing
    .split('\n')
    .flatMap((line) => (line.includes(`${RUN_MARK}=${mark}`) ? Number.parseInt(line, 10) : []));
}

/** Linux and macOS show each process's environment, which finds the children that left our process group. */
function processesMarked(mark: string): number[] {
  if (process.platform === 'darwin') {
    const listing = spawnSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], {
      encoding: 'utf8',
      maxBuffer: 2 ** 27,
    });
    return listing.error ? [] : markedIn(listing.stdout, mark);
  }
  if (process.platform !== 'linux') return [];
  const isMarked = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'latin1').includes(`${RUN_MARK}=${mark}`);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && isMarked(name))
    .map(Number);
}

function endTree({ pid, exitCode }: ChildProcess, mark: string): void {
  if (pid === undefined) return;
  if (process.platform !== 'win32')
    for (const each of [-pid, ...processesMarked(mark)]) kill(each, 'SIGKILL');
  else if (exitCode === null) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // We run at a lower priority already.
  }
}

/** Asks a run's processes to end, and waits until they have or the grace period is over. */
async function askToEnd({ pid }: ChildProcess): Promise<void> {
  if (pid === undefined || process.platform === 'win32') return;
  kill(-pid, 'SIGTERM');
  for (const asked = performance.now(); isAlive(-pid) && performance.now() - asked < GRACE_PERIOD;)
    await sleep(20);
}

/** Runs a script with no input, and leaves none of its processes behind. */
export async function runShell(run: ShellRun): Promise<ShellResult> {
  return startShell(run).ended;
}

export function startShell(run: ShellRun): RunningShell {
  run.signal?.throwIfAborted();
  const isWindows = process.platform === 'win32';
  const mark = randomUUID();
  let started = performance.now();
  let { deadline } = run;
  const shell = findShell();
  // Bash takes a socket on standard input for a remote login, and would read ~/.bashrc.
  const flags = shell === 'sh' ? ['-c'] : ['--norc', '-c'];
  const { confinement } = run;
  const prefix = confinement?.barrier.prefix(confinement.rules, run.cwd) ?? [];
  const needsGrace = confinement?.usesServices ?? true;
  const script = scriptArgument(watchdog(needsGrace) + restoringLibraryPaths(run.env) + run.script);
  const [program, ...args] = [...prefix, shell, ...flags, script.argument];
  const child = spawn(program, args, {
    cwd: run.cwd,
    env: { ...run.env, ...script.env, [RUN_MARK]: mark },
    detached: !isWindows,
    windowsHide: true,
  });
  if (run.lowPriority && child.pid !== undefined) lowerPriority(child.pid);

  let output = new OutputBuffer();
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.add(chunk));
  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()));
  let ending: Promise<void> | undefined;
  const end = (): void => {
    ending ??= (needsGrace ? askToEnd(child) : Promise.resolve()).then(() => endTree(child, mark));
  };

  let timedOut = false;
  const timeOut = (): void => {
    timedOut = true;
    end();
  };
  let clockStart = started;
  const clock = setInterval(() => {
    const now = performance.now();
    if (now - started < LONGEST_WARM_UP && run.isWarmingUp?.(output.tail())) clockStart = now;
    if (now - clockStart >= deadline) timeOut();
  }, POLL_INTERVAL);
  const alarm =
    run.latestEnd === undefined ? undefined : setTimeout(timeOut, Math.max(0, run.latestEnd - started));
  run.signal?.addEventListener('abort', end);

  const lap: RunningShell['lap'] = (next) => {
    const now = performance.now();
    const past = { output: output.text(), duration: now - started };
    [output, started, clockStart, deadline] = [new OutputBuffer(), now, now, next];
    return past;
  };
  const finish = async (): Promise<ShellResult> => {
    const exitCode = await new Promise<number | null>((resolve, reject) =>
      child.once('exit', resolve).once('error', reject),
    );
    const duration = performance.now() - started;
    await (ending ?? endTree(child, mark));
    // A process that escaped may hold the pipes open for ever.
    const giveUp = setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), 2000);
    await closed;
    clearTimeout(giveUp);
    run.signal?.throwIfAborted();
    if (exitCode === SET_UP_STATUS && output.tail().includes(SET_UP_FAILED))
      throw new UserError(`${output.tail().trim()} Run "probative doctor" to see what this system offers.`);
    return { exitCode: exitCode ?? undefined, timedOut, output: output.text(), duration };
  };
  const ended = finish().finally(() => {
    clearInterval(clock);
    clearTimeout(alarm);
    run.signal?.removeEventListener('abort', end);
  });
  return { ended, lap };
}

export type WorkerName = 'replay' | 'sandbox' | 'clean-up' | 'resident';

/** Starts one of our own programs, which outlives this process. Its job goes through a pipe, since it may hold a secret. */
export async function startWorker(
  name: WorkerName,
  cwd: string,
  job: unknown,
  { env = process.env, onSpawn }: { env?: NodeJS.ProcessEnv; onSpawn?: (pid: number | undefined) => void },
): Promise<void> {
  // The runtime may be the editor's own.
  const own = process.versions.electron ? { ...env, ELECTRON_RUN_AS_NODE: '1' } : env;
  const worker = spawn(process.execPath, [assetPath('worker.cjs'), name], {
    cwd,
    env: own,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(worker, 'spawn');
  // The resident process keeps its priority, since every hook with work waits for it.
  if (worker.pid !== undefined && name !== 'resident') lowerPriority(worker.pid);
  onSpawn?.(worker.pid);
  await once(worker.stdin.end(JSON.stringify(job)), 'finish');
  worker.unref();
}
