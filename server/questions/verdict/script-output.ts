// A script that succeeds on both states is judged by what it prints.
import path from 'node:path';
import type { Lab } from '../../lab/lab';
import type { Replay } from '../../lab/prepare';
import type { RunResult } from '../../lab/results';
import { lineHash } from '../../platform/text';
import { differingPaths } from '../../project/store';
import type { OutputDifference } from '../../protocol/replay';
import { outputOfCheck } from '../../shell/render';
import { OWN_RUNNER, scriptFile } from '../../shell/roles';
import { differenceOf, mayBeChance } from './printed';

/** How often each state has to print a difference before it is believed. */
const RUNS_NEEDED = { slow: 2, quick: 3, likeChance: 6 };
const QUICK_RUN = 500;
const MOST_LINES = 40;
const LONGEST_LINE = 400;

const shortened = (lines: string[]): string[] =>
  lines
    .slice(0, MOST_LINES)
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line));

/** Whether the user's own run of this script, made before the edit, printed all of these lines. */
async function wasPrintedBeforeEdit({ request, store, change }: Replay, lines: string[]): Promise<boolean> {
  const base = change.base.files;
  for (const { tree, printed } of lines.length > 0 ? (request.earlierRuns ?? []) : []) {
    if (!printed || !lines.every((line) => printed.includes(lineHash(line)))) continue;
    const then = await store.files(tree).catch(() => undefined);
    if (then && !differingPaths(then, base).some((file) => then.has(file) && base.has(file))) return true;
  }
  return false;
}

/** Whether the check is the project's own test runner, and only numbers differ. Such a runner prints seeds and times. */
function isRunnersNoise({ plan, split }: Replay, { before, after }: OutputDifference): boolean {
  const files = plan.invocations.map(({ argv }) => path.posix.normalize(scriptFile(argv) ?? ''));
  const wordsOf = (lines: string[]): string => lines.join('\n').replace(/\d+/g, '');
  const isRunner = (file: string): boolean =>
    OWN_RUNNER.test(file) && !split.some((each) => each.path === file);
  return files.every(isRunner) && wordsOf(before) === wordsOf(after);
}

/**
 * Starts from the runs that have been `made` on each state. Returns `same` if they print the same, and undefined if the
 * output says nothing, because a rerun failed, the script edits the changed files, or it is a test runner's noise.
 */
export async function compareOutput(
  replay: Replay,
  lab: Lab,
  made: { base: RunResult[]; candidate: RunResult },
): Promise<OutputDifference | 'same' | undefined> {
  if (made.base.some(({ exitCode }) => exitCode !== made.base[0]?.exitCode)) return undefined;
  const { change } = replay;
  const outputs = {
    base: made.base.map(({ output }) => outputOfCheck(output)),
    candidate: [outputOfCheck(made.candidate.output)],
  };
  const usual = made.candidate.duration < QUICK_RUN ? RUNS_NEEDED.quick : RUNS_NEEDED.slow;
  for (;;) {
    const difference = differenceOf(outputs.base, outputs.candidate);
    if (!difference) return 'same';
    if (made.candidate.duration >= QUICK_RUN && isRunnersNoise(replay, difference)) return undefined;
    const needed = mayBeChance(difference) ? RUNS_NEEDED.likeChance : usual;
    if (outputs.candidate.length >= needed)
      return { before: shortened(difference.before), after: shortened(difference.after) };
    // The candidate runs first and last, so a clock that ticks between the states shows as noise in its runs.
    const hasEnoughOfBase =
      outputs.base.length + Number(await wasPrintedBeforeEdit(replay, difference.before)) >= needed;
    const side = hasEnoughOfBase || outputs.base.length > outputs.candidate.length ? 'candidate' : 'base';
    const run = await lab.observe(change[side].files, {
      fresh: true,
      watched: change.production,
      progress: 'Running the script again, to see what varies between runs',
    });
    if (run.exitCode !== 0 || run.rewritten.some((file) => change.production.includes(file)))
      return undefined;
    outputs[side].push(outputOfCheck(run.output));
  }
}
