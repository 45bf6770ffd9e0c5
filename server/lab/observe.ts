import type { SideResult } from '../protocol/replay';
import { COMMAND_KEY, lastLines, loadErrorFor, type RunResult, type TestRun } from './results';

export function byFile(tests: Iterable<TestRun>): Map<string, TestRun[]> {
  const files = new Map<string, TestRun[]>();
  for (const test of tests) {
    if (!files.has(test.file)) files.set(test.file, []);
    files.get(test.file)?.push(test);
  }
  return files;
}

/** Pairs tests whose titles differ from run to run, as with a date in them, by their place in the file. */
function counterparts(wanted: TestRun[], run: RunResult): Map<string, TestRun> {
  const pairs = new Map<string, TestRun>();
  const reportedByFile = byFile(run.tests.values());
  for (const [file, tests] of byFile(wanted)) {
    const keys = new Set(tests.map(({ key }) => key));
    const unmatched = tests.filter(({ key }) => !run.tests.has(key));
    const strangers = (reportedByFile.get(file) ?? []).filter(
      ({ key, outcome }) => !keys.has(key) && outcome === 'passed',
    );
    if (unmatched.length !== strangers.length) continue;
    unmatched.forEach((test, at) => {
      const stranger = strangers[at];
      if (stranger && stranger.line === test.line) pairs.set(test.key, stranger);
    });
  }
  return pairs;
}

function sideResult(
  test: TestRun,
  reported: TestRun | undefined,
  run: RunResult,
  unfinished: TestRun[],
): SideResult {
  if (reported?.outcome === 'unfinished') {
    // With several under way, as with a parent and its subtests or parallel workers, any of them may be the one.
    const isAlone = unfinished.every(
      (other) =>
        other === reported || other.file !== reported.file || other.titles.length < reported.titles.length,
    );
    if (!isAlone) return { outcome: 'missing' };
    if (run.timedOut)
      return { outcome: 'hung', message: `It was still running after ${Math.round(run.deadline / 1000)} s.` };
    return {
      outcome: 'failed',
      message: reported.message ?? `The process died during this test.\n${lastLines(run.output, 30)}`,
    };
  }
  if (reported) return { outcome: reported.outcome, message: reported.message };
  const error = loadErrorFor(test, run);
  if (error) return { outcome: test.isWholeFile ? 'failed' : 'unloaded', message: error.message };
  // No runner got as far as reporting, as when the build before it fails.
  const neverStarted = run.tests.get(COMMAND_KEY)?.outcome === 'failed';
  return neverStarted ? { outcome: 'unloaded', message: run.output } : { outcome: 'missing' };
}

/** What one run says of each of these tests. */
export function observe(wanted: TestRun[], run: RunResult): Map<string, SideResult> {
  const pairs = wanted.every(({ key }) => run.tests.has(key)) ? undefined : counterparts(wanted, run);
  const unfinished = [...run.tests.values()].filter(({ outcome }) => outcome === 'unfinished');
  return new Map(
    wanted.map((test) => [
      test.key,
      sideResult(test, run.tests.get(test.key) ?? pairs?.get(test.key), run, unfinished),
    ]),
  );
}

export const hasFailed = ({ outcome }: SideResult): boolean =>
  outcome === 'failed' || outcome === 'hung' || outcome === 'unloaded';
