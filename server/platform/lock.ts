import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, utimes, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { namesIn, readText, statsOf } from './files';
import { isAlive, startOf } from './process';

export type Release = () => void;

const HEARTBEAT = 5000;
/** How long a claim may go untouched. A machine that slept has old claims, so only a waiter may use the short time. */
const SILENCE = { atOnce: 24 * 3600_000, afterWaiting: 60_000 };

/** Process ids are used again, so a claim holds its process's start. Where that is unknown, its heartbeat tells. */
function isHeld(claim: string, longestSilence: number): boolean {
  const pid = Number.parseInt(path.basename(claim), 10);
  if (!isAlive(pid)) return false;
  const claimed = readText(claim);
  const actual = claimed ? startOf(pid) : undefined;
  return actual ? actual === claimed : Date.now() - (statsOf(claim)?.mtimeMs ?? 0) < longestSilence;
}

const withdraw = (claim: string): void => rmSync(claim, { force: true });

/** Leaves a file that stands for this process until it is released. Its name starts with the process's id. */
function makeClaim(file: string): Release {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, startOf(process.pid) ?? '');
  const heartbeat = setInterval(
    () => utimes(file, new Date(), new Date(), () => undefined),
    HEARTBEAT,
  ).unref();
  return () => {
    clearInterval(heartbeat);
    withdraw(file);
  };
}

/** Whether a living process holds one of these claims. The others are removed. */
function isAnyHeld(folder: string, names: string[], longestSilence: number): boolean {
  const claims = names.map((name) => path.join(folder, name));
  const dead = claims.filter((claim) => !isHeld(claim, longestSilence));
  dead.forEach(withdraw);
  return dead.length < claims.length;
}

/**
 * Takes the lock that `folder` stands for, or gives nothing when another holds it. Each claimant leaves a file
 * named after its process and wins only if no other living one has; so a killed holder frees the lock at once.
 */
export function tryLock(folder: string, longestSilence = SILENCE.atOnce): Release | undefined {
  const own = `${process.pid}-${randomUUID()}`;
  const release = makeClaim(path.join(folder, own));
  const others = readdirSync(folder).filter((name) => name !== own);
  return isAnyHeld(folder, others, longestSilence) ? void release() : release;
}

/** How long another's claim may go without a heartbeat, for a process that has been waiting since `start`. */
const silenceAfter = (start: number): number =>
  performance.now() - start > 3 * HEARTBEAT ? SILENCE.afterWaiting : SILENCE.atOnce;

export async function lock(folder: string, signal?: AbortSignal, onWait?: () => void): Promise<Release> {
  const start = performance.now();
  for (let tries = 0; ; tries += 1) {
    const release = tryLock(folder, silenceAfter(start));
    if (release) return release;
    if (tries === 1) onWait?.();
    await sleep(30 + Math.random() * 120, undefined, { signal });
  }
}

const placeOf = (name: string): string => name.slice(name.indexOf('-') + 1);

/** Whether a process waits in `lockInOrder` ahead of this place. Given only a rank, it looks for a lower rank. */
export function isAwaitedBefore(folder: string, place: string, longestSilence = SILENCE.atOnce): boolean {
  const waiting = path.join(folder, 'waiting');
  const ahead = namesIn(waiting).filter((name) => placeOf(name) < place);
  return isAnyHeld(waiting, ahead, longestSilence);
}

/** A lock whose waiters go by their `rank`, from 0 to 9, and within a rank in the order in which they came. */
export async function lockInOrder(folder: string, rank: number, signal?: AbortSignal): Promise<Release> {
  const start = performance.now();
  const place = `${rank}-${Date.now()}-${randomUUID()}`;
  const leave = makeClaim(path.join(folder, 'waiting', `${process.pid}-${place}`));
  try {
    for (;;) {
      const silence = silenceAfter(start);
      const release =
        !isAwaitedBefore(folder, place, silence) && tryLock(path.join(folder, 'holder'), silence);
      if (release) return release;
      await sleep(50, undefined, { signal });
    }
  } finally {
    leave();
  }
}
