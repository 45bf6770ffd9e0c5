// What the tools for compiled languages share.
import { execFile } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import path from 'node:path';
import type { RunSetup } from '../../lab/runners/runner';
import { lineRegion, coveredByCount, type Measurement, type Region } from './tool';

/** What a program prints. Nothing when it is missing or fails. */
export function outputOf(
  program: string,
  args: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(program, args, { ...options, maxBuffer: 2 ** 28, timeout: 120_000 }, (error, stdout) =>
      resolve(error ? undefined : stdout),
    );
  });
}

/** Makes an incremental build compile these files again. */
export function touch({ root }: RunSetup, files: string[]): void {
  for (const file of files) utimesSync(path.join(root, file), new Date(), new Date());
}

/** Absolute paths. Links are not followed. */
export function filesBelow(folder: string, name: RegExp): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return /^(\.git|node_modules)$/.test(entry.name) ? [] : filesBelow(file, name);
    return name.test(entry.name) ? file : [];
  });
}

/** Regions from counts by file and line. A file that has none was not measured. */
export function countedLines(
  counts: [file: string | undefined, line: number, count: number][],
  files: string[],
): Measurement {
  const regions = new Map<string, Region[]>();
  for (const [file = '', line, count] of counts) {
    if (files.includes(file) && !regions.has(file)) regions.set(file, []);
    regions.get(file)?.push(lineRegion(line, coveredByCount(count)));
  }
  return { regions };
}
