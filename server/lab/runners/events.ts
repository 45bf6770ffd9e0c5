import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseJson, readText, remove } from '../../platform/files';
import { relativeInside } from '../../platform/paths';
import type { ReportedTest, Runner, RunnerReport, RunSetup, Stage } from './runner';

/**
 * What a probe inside a test process writes, one JSON object a line, to a `.jsonl` file of its own in its runner's
 * folder. Files are absolute. A `test` event replaces an earlier one with the same `serial`, so a probe writes
 * `unfinished` when a test starts. An empty file says that the runner ran.
 */
export type ProbeEvent =
  | ({ type: 'test'; serial?: number | string } & ReportedTest)
  | { type: 'load-error'; file: string; message: string }
  | { type: 'doubt'; message: string };

/** What a probe reads from `selection.json` in its folder, when only some tests are to run. Files are absolute. */
export interface ProbeSelection {
  only: { file: string; titles: string[]; id?: string; occurrence?: number }[];
  otherFiles: string[];
}

/**
 * A probe that finds the folder `warm` in the scratch space may stay after its run. For run N, counted from 0, it writes
 * the exit status to `N.ended`, and waits for this in `N.next`. Without `changed` files (absolute) it is to exit.
 */
export interface RerunRequest {
  changed?: string[];
}

/** Makes the runner's folder in `scratch`, with the selection in it, and gives its path. */
function openEvents(run: RunSetup, runner: string): string {
  const folder = path.join(run.scratch, runner);
  // A warm runner's folder still holds its last run.
  remove(folder);
  mkdirSync(folder, { recursive: true });
  const absolute = (file: string): string => path.join(run.root, file);
  if (run.stage && !run.only) {
    const stage: Stage = { files: run.stage.files.map(absolute), others: run.stage.others.map(absolute) };
    writeFileSync(path.join(folder, 'stage.json'), JSON.stringify(stage));
  }
  if (run.only) {
    const selection: ProbeSelection = {
      only: run.only.map(({ file, titles, id, occurrence }) => ({
        file: absolute(file),
        titles,
        id,
        occurrence,
      })),
      otherFiles: (run.otherFiles ?? []).map(absolute),
    };
    writeFileSync(path.join(folder, 'selection.json'), JSON.stringify(selection));
  }
  return folder;
}

export function collectEvents(run: RunSetup, runner: string): RunnerReport | undefined {
  const folder = path.join(run.scratch, runner);
  const logs = readdirSync(folder).filter((name) => name.endsWith('.jsonl'));
  if (logs.length === 0) return undefined;
  const relative = (file: string): string =>
    (file && (relativeInside(run.root, file) ?? relativeInside(run.projectRoot, file))) ?? file;
  const report: RunnerReport = { tests: [], loadErrors: [] };
  for (const log of logs.sort()) {
    const tests = new Map<unknown, ReportedTest>();
    for (const line of (readText(path.join(folder, log)) ?? '').split('\n')) {
      // A process that was ended may leave half a line.
      const event = parseJson(line || undefined) as ProbeEvent | undefined;
      if (event?.type === 'load-error')
        report.loadErrors.push({ scope: relative(event.file), message: event.message });
      if (event?.type === 'doubt') report.doubt = event.message;
      if (event?.type !== 'test') continue;
      const { type, serial, ...test } = event;
      tests.set(serial ?? event, { ...test, file: relative(test.file) });
    }
    report.tests = report.tests.concat([...tests.values()]);
  }
  return report;
}

export type RunnerTraits = Omit<Runner, 'name' | 'prepare' | 'collect'>;

/** A runner whose probe finds `folder` in the scratch space, and writes events there. */
export function probedRunner(
  name: string,
  folder: string,
  traits: RunnerTraits,
  tidy = (message: string) => message,
): Runner {
  return {
    name,
    prepare: (run) => void openEvents(run, folder),
    collect(run) {
      const report = collectEvents(run, folder);
      for (const failure of [...(report?.tests ?? []), ...(report?.loadErrors ?? [])])
        failure.message &&= tidy(failure.message);
      return report;
    },
    ...traits,
  };
}
