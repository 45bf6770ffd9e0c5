import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, utimes, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText, statsOf } from './files';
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

/**
 * Takes the lock that `folder` stands for, or gives nothing when another holds it. Each claimant leaves a file
 * named after its process and wins only if no other living one has; so a killed holder frees the lock at once.
 */
export function tryLock(folder: string, longestSilence = SILENCE.atOnce): Release | undefined {
  const own = path.join(folder, `${process.pid}-${randomUUID()}`);
  const withdraw = (claim: string): void => rmSync(claim, { force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(own, startOf(process.pid) ?? '');
  const others = readdirSync(folder)
    .map((name) => path.join(folder, name))
    .filter((claim) => claim !== own);
  const dead = others.filter((claim) => !isHeld(claim, longestSilence));
  dead.forEach(withdraw);
  if (dead.length < others.length) return void withdraw(own);
  const heartbeat = setInterval(
    () => utimes(own, new Date(), new Date(), () => undefined),
    HEARTBEAT,
  ).unref();
  return () => {
    clearInterval(heartbeat);
    withdraw(own);
  };
}

/** A waiter that `isUrgent` looks ten times as often, and so is nearly always the next to get the lock. */
export async function lock(
  folder: string,
  signal?: AbortSignal,
  onWait?: () => void,
  isUrgent = false,
): Promise<Release> {
  const pace = isUrgent ? 0.1 : 1;
  for (let tries = 0; ; tries += 1) {
    // So many tries take several heartbeats.
    const release = tryLock(folder, tries * pace > 200 ? SILENCE.afterWaiting : SILENCE.atOnce);
    if (release) return release;
    if (tries === 1) onWait?.();
    await sleep(pace * (30 + Math.random() * 120), undefined, { signal });
  }
}
