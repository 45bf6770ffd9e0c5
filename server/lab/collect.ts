import { plainText } from '../platform/text';
import type { ShellResult } from '../platform/process';
import { redactForms } from '../shell/secrets';
import type { Replay } from './prepare';
import { clip, keyTests, type RunResult } from './results';
import { FALLBACK_RUNNERS } from './runners/report-files';
import type { Runner, RunnerReport, RunSetup } from './runners/runner';
import type { Sandbox } from './sandbox/sandbox';

const LONGEST_MESSAGE = 16_000;
const LONGEST_OUTPUT = 64_000;

/** The run as one runner sees it: with its own commands and its own share of the selection. */
export function setupFor({ name }: Pick<Runner, 'name'>, setup: RunSetup): RunSetup {
  return {
    ...setup,
    invocations: setup.invocations.filter(({ runner }) => runner === name),
    only: setup.only?.filter(({ runner }) => runner === name),
  };
}

/** Each runner's report by its name. The general formats are tried only when no runner has one. */
export async function collectReports(
  runners: Runner[],
  setup: RunSetup,
  shell: ShellResult,
): Promise<Map<string, RunnerReport>> {
  const reports = new Map<string, RunnerReport>();
  for (const reader of [...runners, ...FALLBACK_RUNNERS]) {
    if (reports.size > 0 && FALLBACK_RUNNERS.includes(reader)) break;
    const report = await reader.collect(setupFor(reader, setup), shell.output, shell);
    if (report) reports.set(reader.name, report);
  }
  return reports;
}

/** The reports as keyed tests, with every text fit to store and show. */
export function resultsOf(
  reports: Map<string, RunnerReport>,
  shell: ShellResult,
  replay: Replay,
  { relocation, protection }: Pick<Sandbox, 'relocation' | 'protection'>,
): Pick<RunResult, 'output' | 'runners' | 'tests' | 'loadErrors' | 'doubt'> {
  // With the sandbox mounted there, the project's own path names the sandbox too.
  const shorten = (text: string): string =>
    relocation.shorten(protection.kind === 'mounted' ? relocation.source(text) : text);
  // Clipped twice, so that a secret is whole when it is looked for and huge output is not searched at all.
  const present = (text: string, limit: number): string =>
    clip(redactForms(replay.redact(shorten(plainText(clip(text, 4 * limit))))), limit);
  const output = present(shell.output, LONGEST_OUTPUT);
  const tests = [...reports].flatMap(([runner, report]) =>
    report.tests.map((test) => ({
      ...test,
      runner: runner || undefined,
      message: test.message && present(test.message, LONGEST_MESSAGE),
    })),
  );
  const loadErrors = [...reports.values()].flatMap((report) =>
    report.loadErrors.map((error) => ({ ...error, message: present(error.message, LONGEST_OUTPUT) })),
  );
  const doubt = [...reports.values()].find((report) => report.doubt)?.doubt;
  return { output, doubt, runners: [...reports.keys()].filter(Boolean), tests: keyTests(tests), loadErrors };
}
