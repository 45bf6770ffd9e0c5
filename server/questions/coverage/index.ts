import { observe } from '../../lab/observe';
import type { TestRun } from '../../lab/results';
import type { Span } from '../../protocol/findings';
import type { Budget } from '../../lab/budget';
import type { ReviewContext } from '../context';
import { identityOf, type Coverage, type CoverageTool, type Region } from './tool';

/** With a larger share of untraced tests, coverage says too little. */
const MOST_UNTRACED = 0.2;

/** Runs the check on the candidate with coverage of these files. Nothing when no tool is at hand, or many tests then fail. */
export async function measureCoverage(
  replay: ReviewContext,
  budget: Budget,
  files: string[],
  { only, spans }: { only?: TestRun[]; spans?: Map<string, Span[]> } = {},
): Promise<Coverage | undefined> {
  const { env, change, parser } = replay;
  const tools: [CoverageTool, string[]][] = [];
  for (const language of new Set(files.map(parser.languageOf))) {
    const tool = (await language?.review?.())?.coverage;
    const own = files.filter((file) => parser.languageOf(file) === language);
    if (tool && ((await tool.isInstalled?.(env, change.root)) ?? true)) tools.push([tool, own]);
  }
  if (tools.length === 0) return undefined;

  const tests = only ?? [...replay.control.tests.values()].filter(({ outcome }) => outcome === 'passed');
  const regions = new Map<string, Region[]>();
  const lost = new Set<string>();
  const run = await budget.run('Finding the lines that the tests run', change.candidate.files, {
    only,
    instrument: {
      needsOwnBuild: tools.some(([tool]) => !tool.isCheap),
      async prepare(setup) {
        for (const [tool, own] of tools) await tool.prepare(setup, own, spans);
      },
      async collect(setup) {
        for (const [tool, own] of tools) {
          const measured = await tool.read(setup, own, tests);
          for (const entry of measured.regions) regions.set(...entry);
          for (const test of measured.lost ?? []) lost.add(identityOf(test));
        }
      },
    },
  });
  if (!run) return undefined;
  const seen = observe(tests, run);
  const untraced = tests.filter(
    (test) => seen.get(test.key)?.outcome !== 'passed' || lost.has(identityOf(test)),
  );
  return untraced.length <= MOST_UNTRACED * tests.length ? { regions, tests, untraced } : undefined;
}
