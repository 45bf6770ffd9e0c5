import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import path from 'node:path';
import type { Barrier } from './barrier';
import { SET_UP_FAILED, SET_UP_STATUS, type BarrierRules } from './barrier/rules';
import { codeOf, UserError } from './errors';
import { readText } from './files';
import { OutputBuffer } from './output-buffer';
import { assetPath } from './paths';
import { findProgram } from './programs';

export interface Confinement {
  barrier: Barrier;
  rules: BarrierRules;
}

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

// Standard input is a pipe that closes when we die, however we die; a watcher then ends the process group.
const WATCHDOG =
  'exec 3<&0 </dev/null 2>&1\n( { read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 & )\nexec 3<&-\n';

/** Bash where there is one. On Windows that is the one which ships with Git, never the launcher of WSL. */
export function findShell(
  env: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
  exists: (file: string) => boolean = existsSync,
): string {
  if (platform !== 'win32') return ['/bin/bash', '/usr/bin/bash', '/usr/local/bin/bash'].find(exists) ?? 'sh';
  const git = findProgram('git', env, { platform, isFile: exists });
  const bash =
    git && ['../..', '../../..'].map((up) => path.win32.join(git, up, 'bin', 'bash.exe')).find(exists);
  if (bash) return bash;
  throw new UserError(
    'Replay needs the Bash that ships with Git for Windows. Install it and put git.exe on PATH.',
  );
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

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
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
  if (process.platform !== 'win32') [-pid, ...processesMarked(mark)].forEach(kill);
  else if (exitCode === null) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
}

export function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // We run at a lower priority already.
  }
}

/** What starts the shell behind its barrier. An isolated run gets a temporary folder that it may write to. */
function entrance({ confinement, cwd }: ShellRun): { prefix: string[]; env?: NodeJS.ProcessEnv } {
  if (!confinement) return { prefix: [] };
  const { barrier, rules } = confinement;
  if (!rules.isolation) return { prefix: barrier.prefix(rules, cwd) };
  const scratch = mkdtempSync(path.join(rules.isolation.scratch, 't'));
  return { prefix: barrier.prefix({ ...rules, isolation: { scratch } }, cwd), env: { TMPDIR: scratch } };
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
  const { prefix, env } = entrance(run);
  const [program, ...args] = [...prefix, shell, ...flags, WATCHDOG + run.script];
  const child = spawn(program, args, {
    cwd: run.cwd,
    env: { ...run.env, ...env, [RUN_MARK]: mark },
    detached: !isWindows,
    windowsHide: true,
  });
  if (run.lowPriority && child.pid !== undefined) lowerPriority(child.pid);

  let output = new OutputBuffer();
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.add(chunk));
  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()));
  const end = (): void => endTree(child, mark);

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
    end();
    // A process that escaped may hold the pipes open for ever.
    const giveUp = setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), 2000);
    await closed;
    clearTimeout(giveUp);
    run.signal?.throwIfAborted();
    if (exitCode === SET_UP_STATUS && output.tail().includes(SET_UP_FAILED))
      throw new UserError(`${output.tail().trim()} Set PROBATIVE_BARRIER=off to replay without it.`);
    return { exitCode: exitCode ?? undefined, timedOut, output: output.text(), duration };
  };
  const ended = finish().finally(() => {
    clearInterval(clock);
    clearTimeout(alarm);
    run.signal?.removeEventListener('abort', end);
  });
  return { ended, lap };
}

export type WorkerName = 'replay' | 'sandbox';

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
  onSpawn?.(worker.pid);
  await once(worker.stdin.end(JSON.stringify(job)), 'finish');
  worker.unref();
}
