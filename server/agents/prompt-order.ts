// For an agent that goes on while its prompt's hook runs. An edit that came first would count as part of the base.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { waitUntil } from './hooks/deadline';

const RECORDING = '.prompt';
const HEARD = 'prompted';
/** None comes where the hooks were connected after the prompt. */
const LONGEST_START = 3000;
const LONGEST_RECORDING = 10_000;

function sign(folder: string, name: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(path.join(folder, name), '');
}

/** Shows the session's other hooks, through its folder, that `record` is under way. */
export async function whileRecording<T>(folder: string, record: () => Promise<T>): Promise<T> {
  const own = process.pid + RECORDING;
  sign(folder, own);
  sign(folder, HEARD);
  try {
    return await record();
  } finally {
    rmSync(path.join(folder, own), { force: true });
  }
}

/** A hook that never came, or never ended, is waited for only once. */
export async function untilRecorded(folder: string): Promise<void> {
  await waitUntil(() => existsSync(path.join(folder, HEARD)), LONGEST_START);
  sign(folder, HEARD);
  const recording = (): string[] => readdirSync(folder).filter((name) => name.endsWith(RECORDING));
  await waitUntil(() => recording().length === 0, LONGEST_RECORDING);
  for (const name of recording()) rmSync(path.join(folder, name), { force: true });
}
