import path from 'node:path';
import { statsOf } from '../platform/files';
import type { Replay } from './prepare';
import type { RunResult } from './results';
import { OUTPUT_FOLDER } from './sandbox/borrowed';
import type { OutputPolicy } from './executor';

export interface OutputDecision {
  policy: OutputPolicy;
  /** The control run under that policy. */
  control: RunResult;
  /** Why a pass on the base can't be trusted. */
  doubt?: string;
  note?: string;
}

export const usesOutput = (run: RunResult, { borrowed }: Replay): boolean =>
  [...run.read, ...run.rewritten].some((file) => borrowed.outputs.has(file));

function passesAsMuch(run: RunResult, control: RunResult): boolean {
  return [...control.tests.values()].every(
    ({ key, outcome }) => outcome !== 'passed' || run.tests.get(key)?.outcome === 'passed',
  );
}

/** Output that is older than every changed source file can't have been made from any of them. */
function predatesChange(outputs: string[], { borrowed, change }: Replay): boolean {
  const edits = change.production.map((file) => statsOf(path.join(change.root, file))?.mtimeMs ?? Infinity);
  const firstEdit = edits.reduce((first, time) => Math.min(first, time), Infinity);
  return (
    firstEdit !== Infinity &&
    outputs.every((file) => (borrowed.loose.get(file)?.mtimeMs ?? Infinity) <= firstEdit)
  );
}

async function buildStepsFor(
  outputs: string[],
  { change, borrowed, supports }: Replay,
): Promise<OutputPolicy['builds']> {
  const steps = new Map<string, OutputPolicy['builds'][number]>();
  const oneOfEach = new Map(outputs.map((file) => [borrowed.outputs.get(file), file]));
  for (const file of oneOfEach.values()) {
    for (const { ignored } of supports) {
      const step = await ignored?.buildStep?.(file, change.candidate);
      if (step) steps.set(`${step.directory}\0${step.line}`, step);
      if (step) break;
    }
  }
  return [...steps.values()];
}

/** A script that the command names, kept in an ignored folder such as `scratch/`, was written and not built. */
function isOwnScript(file: string, { rules }: Replay): boolean {
  return (
    rules.commandFiles?.has(file) === true && /\.([cm]?[jt]s|py|sh)$/.test(file) && !OUTPUT_FOLDER.test(file)
  );
}

/** The ignored output that a run read, in folders of which it made nothing anew. */
function staleOutput(run: RunResult, replay: Replay): string[] {
  const { read, rewritten } = run;
  const { borrowed, change } = replay;
  const rebuilt = new Set(rewritten.map((file) => borrowed.outputs.get(file)));
  return read
    .filter(
      (file) =>
        borrowed.outputs.has(file) && !rebuilt.has(borrowed.outputs.get(file)) && !isOwnScript(file, replay),
    )
    .filter((file) => !replay.supports.some(({ ignored }) => ignored?.isUnaffected?.(file, change)));
}

/**
 * Ignored output in the user's tree may have been built from the fix. Given a control run that used some, this finds a
 * way to keep it from the base: do without it, or rebuild it with the project's own step.
 */
export async function decideOutput(
  replay: Replay,
  policy: OutputPolicy,
  control: RunResult,
  runControl: (policy: OutputPolicy) => Promise<RunResult>,
): Promise<OutputDecision> {
  // What the check makes anyway is withheld, so that the base can't find a file that only the fix produces.
  const withholding = (base: OutputPolicy, files: string[]): OutputPolicy => ({
    ...base,
    withheld: new Set([...base.withheld, ...files]),
  });
  const madeBy = (run: RunResult): string[] =>
    run.rewritten.filter((file) => replay.borrowed.outputs.has(file) && !run.read.includes(file));
  const addsFiles = replay.change.production.some((file) => !replay.change.base.files.has(file));
  const asItIs = { policy: addsFiles ? withholding(policy, madeBy(control)) : policy, control };
  const stale = staleOutput(control, replay);
  if (stale.length === 0) return asItIs;

  const folders = new Set(stale.map((file) => replay.borrowed.outputs.get(file)));
  const builds = policy.builds.length > 0 ? [] : await buildStepsFor(stale, replay);
  if (builds.length === 0 && predatesChange(stale, replay)) return asItIs;

  const without = withholding(
    asItIs.policy,
    [...replay.borrowed.outputs].flatMap(([file, folder]) => (folders.has(folder) ? file : [])),
  );
  const bare = await runControl(without);
  if (passesAsMuch(bare, control)) return { policy: without, control: bare };

  const shown = [...folders].slice(0, 3).join(', ');
  if (builds.length > 0) {
    const building = { ...asItIs.policy, builds };
    const built = await runControl(building);
    const stillStale = staleOutput(built, replay);
    if (passesAsMuch(built, control) && (stillStale.length === 0 || predatesChange(stillStale, replay))) {
      const note = `The tests read ${shown}, which git ignores, so it was rebuilt for each run with: ${builds.map(({ line }) => line).join('; ')}.`;
      return { policy: addsFiles ? withholding(building, madeBy(built)) : building, control: built, note };
    }
    if (predatesChange(stale, replay)) return asItIs;
  }
  return {
    ...asItIs,
    doubt: `the tests read ${shown}, which git ignores and which may have been built from the fix. Name the command that makes it as "build" in probative.json.`,
  };
}
