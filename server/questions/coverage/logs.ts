import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { RunSetup } from '../../lab/runners/runner';
import { namesIn, parseJson, readText, remove } from '../../platform/files';

/** Makes the folder in which a probe finds its `settings.json` and writes its logs. */
export function openProbeFolder({ scratch }: RunSetup, name: string, settings: object): string {
  const folder = path.join(scratch, name);
  // A warm runner's folder still holds its last run.
  remove(folder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'settings.json'), JSON.stringify(settings));
  return folder;
}

/** The records of each process or thread. One that was ended may leave half a line. */
export function readProbeLogs<T>({ scratch }: RunSetup, name: string): T[][] {
  const logs = namesIn(path.join(scratch, name)).filter((log) => log.endsWith('.jsonl'));
  return logs.map((log) =>
    (readText(path.join(scratch, name, log)) ?? '')
      .split('\n')
      .flatMap((line) => (parseJson(line || undefined) as T | undefined) ?? []),
  );
}
