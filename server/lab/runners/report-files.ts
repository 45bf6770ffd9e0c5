import { readdirSync } from 'node:fs';
import path from 'node:path';
import { readText, statsOf } from '../../platform/files';
import { relativeInside } from '../../platform/paths';
import { plainText } from '../../platform/text';
import { exitStatus } from './exit-status';
import { readJUnit, type JUnitCase } from './junit-xml';
import type { ReportedTest, Runner, RunnerReport, RunSetup } from './runner';
import { readTap } from './tap';

const NO_REPORTS_INSIDE = /^(\.git|node_modules|site-packages|__pycache__|\.gradle|deps|incremental)$/;

function filesUnder(folder: string, name: RegExp): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) return NO_REPORTS_INSIDE.test(entry.name) ? [] : filesUnder(file, name);
      return entry.isFile() && name.test(entry.name) ? file : [];
    });
  } catch {
    return [];
  }
}

/** The files with such a name that this run wrote under `folder` (absolute), oldest first. */
export function freshFiles({ startedAt }: RunSetup, folder: string, name: RegExp): string[] {
  return filesUnder(folder, name)
    .map((file) => ({ file, time: statsOf(file)?.mtimeMs ?? 0 }))
    .filter(({ time }) => time >= startedAt)
    .sort((a, b) => a.time - b.time)
    .map(({ file }) => file);
}

function projectFile({ root, files }: RunSetup, named: string | undefined): string | undefined {
  const file = named ? relativeInside(root, path.resolve(root, named)) : undefined;
  return file !== undefined && files.has(file) ? file : undefined;
}

function fromJUnit(run: RunSetup, { suites, className, name, file, ...result }: JUnitCase): ReportedTest {
  const named = [file, className, ...suites].map((each) => projectFile(run, each)).find(Boolean);
  // A suite's name may hold the time of the run, so the class is preferred.
  const outer = className && className !== name ? [className] : suites;
  return { ...result, file: named ?? '', titles: [...outer.filter((each) => each !== named), name] };
}

function collectJUnit(run: RunSetup, output: string): RunnerReport | undefined {
  const written = freshFiles(run, run.root, /\.xml$/).flatMap((file) => readJUnit(readText(file)) ?? []);
  const cases = written.length > 0 ? written : readJUnit(/<(testsuites?)\b.*<\/\1>/s.exec(output)?.[0]);
  return cases?.length ? { tests: cases.map((each) => fromJUnit(run, each)), loadErrors: [] } : undefined;
}

async function collectTap(run: RunSetup, output: string): Promise<RunnerReport | undefined> {
  const written = (): string =>
    freshFiles(run, run.root, /\.tap$/)
      .map(readText)
      .join('\n');
  const tests = (await readTap(plainText(output))) ?? (await readTap(written()));
  return tests && { tests: tests.map((test) => ({ ...test, file: '' })), loadErrors: [] };
}

/** Asked in order when no known runner reported. The last always has an answer. */
export const FALLBACK_RUNNERS: readonly Pick<Runner, 'name' | 'collect'>[] = [
  { name: 'JUnit XML', collect: collectJUnit },
  { name: 'TAP', collect: collectTap },
  exitStatus,
];
