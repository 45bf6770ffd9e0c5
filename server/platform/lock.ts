import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from './process';

export type Release = () => void;

/**
 * Takes the lock that `folder` stands for, or gives nothing when another holds it. Each claimant leaves a file
 * named after its process and wins only if no other living one has; so a killed holder frees the lock at once.
 */
export function tryLock(folder: string): Release | undefined {
  const own = `${process.pid}-${randomUUID()}`;
  const withdraw = (claim: string): void => rmSync(path.join(folder, claim), { force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(path.join(folder, own), '');
  const others = readdirSync(folder).filter((claim) => claim !== own);
  const dead = others.filter((claim) => !isAlive(Number.parseInt(claim, 10)));
  dead.forEach(withdraw);
  if (dead.length === others.length) return () => withdraw(own);
  withdraw(own);
  return undefined;
}

export async function lock(folder: string, signal?: AbortSignal, onWait?: () => void): Promise<Release> {
  for (let tries = 0; ; tries += 1) {
    const release = tryLock(folder);
    if (release) return release;
    if (tries === 1) onWait?.();
    await sleep(30 + Math.random() * 120, undefined, { signal });
  }
}
