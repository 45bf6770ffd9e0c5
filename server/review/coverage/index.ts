import { observe, type FinishedReplay, type TestRun } from '../../replay/follow-up';
import type { Budget } from '../budget';
import { dialectOf, type Dialect } from '../source/tree';
import { gcov } from '../../languages/c/review/gcov';
import { goCover } from '../../languages/go/review/cover';
import { jacoco } from '../../languages/java/review/jacoco';
import { llvmCov } from '../../languages/rust/review/llvm';
import { pythonTrace } from '../../languages/python/review/trace';
import { isTest, type CoverageTool, type Region, type Witness } from './tool';
import { v8Coverage } from '../../languages/javascript/review/v8';

const TOOLS: Record<Dialect, CoverageTool> = {
  javascript: v8Coverage,
  python: pythonTrace,
  go: goCover,
  rust: llvmCov,
  java: jacoco,
  c: gcov,
};

export interface Coverage {
  /** A file is absent when nothing is known of it. */
  regions: Map<string, Region[]>;
  tests: TestRun[];
  /** Those that failed under coverage, as timed tests do, or that the tool lost sight of. */
  untraced: TestRun[];
}

/** With a larger share of untraced tests, coverage says too little. */
const MOST_UNTRACED = 0.2;

/** Runs the check on the candidate with coverage of these files. Nothing when no tool is at hand, or many tests then fail. */
export async function measureCoverage(
  replay: FinishedReplay,
  budget: Budget,
  files: string[],
  only?: TestRun[],
): Promise<Coverage | undefined> {
  const { env, change } = replay;
  const tools: [CoverageTool, string[]][] = [];
  for (const [dialect, tool] of Object.entries(TOOLS)) {
    const own = [...new Set(files)].filter((file) => dialectOf(file) === dialect);
    if (own.length > 0 && ((await tool.isInstalled?.(env, change.root)) ?? true)) tools.push([tool, own]);
  }
  if (tools.length === 0) return undefined;

  const tests =
    only ?? [...(replay.control?.tests.values() ?? [])].filter(({ outcome }) => outcome === 'passed');
  const regions = new Map<string, Region[]>();
  let lost: Witness[] = [];
  const run = await budget.run('Finding the lines that the tests run', change.candidate.files, {
    only,
    instrument: {
      async prepare(setup) {
        for (const [tool, own] of tools) await tool.prepare(setup, own);
      },
      async collect(setup) {
        for (const [tool, own] of tools)
          for (const entry of await tool.read(setup, own, tests)) regions.set(...entry);
        lost = tools.flatMap(([tool]) => tool.untraced?.(setup) ?? []);
      },
    },
  });
  if (!run) return undefined;
  const seen = observe(tests, run);
  const untraced = tests.filter(
    (test) => seen.get(test.key)?.outcome !== 'passed' || lost.some((witness) => isTest(witness, test)),
  );
  return untraced.length <= MOST_UNTRACED * tests.length ? { regions, tests, untraced } : undefined;
}
