import { log } from '../platform/log';
import { SETTINGS, type DerivedFiles } from './derived';
import type { OutputPolicy } from './executor';
import type { Replay } from './prepare';
import { headline, type RunResult } from './results';
import type { BuildStep } from './runnable';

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

/** Whether `run` passes what the control passed, and has no trouble of its own where the control had some too. */
function doesAsWell(run: RunResult, control: RunResult): boolean {
  const troubles = ({ tests, loadErrors }: RunResult): string[] =>
    [...loadErrors, ...[...tests.values()].filter(({ outcome }) => outcome === 'failed')].map(({ message }) =>
      headline(message).replace(/\d+/g, '0'),
    );
  const known = new Set(troubles(control));
  return (
    [...control.tests.values()].every(
      ({ key, outcome }) => outcome !== 'passed' || run.tests.get(key)?.outcome === 'passed',
    ) && troubles(run).every((trouble) => known.has(trouble))
  );
}

async function buildStepsFor(
  files: string[],
  derived: DerivedFiles,
  { change, supports }: Replay,
): Promise<BuildStep[]> {
  const steps = new Map<string, BuildStep>();
  for (const file of new Map(files.map((each) => [derived.groupOf(each), each])).values()) {
    for (const { ignored } of supports) {
      const step = await ignored?.buildStep?.(file, change.candidate);
      if (step) steps.set(`${step.directory}\0${step.line}`, { ...step, isFound: true });
      if (step) break;
    }
  }
  return [...steps.values()];
}

const withholding = (policy: OutputPolicy, files: string[]): OutputPolicy => ({
  ...policy,
  withheld: new Set([...policy.withheld, ...files]),
});

/**
 * What the sandbox borrows may have been made from the fix. Given a control run that used some of that, this finds a way
 * to keep it from the base: do without it, or make it anew with the project's own step. Failing both, no pass on the
 * base is a guard.
 */
export async function decideOutput(
  replay: Replay,
  derived: DerivedFiles,
  policy: OutputPolicy,
  control: RunResult,
  runControl: (policy: OutputPolicy) => Promise<RunResult>,
): Promise<OutputDecision> {
  const { outputs, loose } = replay.borrowed;
  // What the check makes anyway is withheld, so that the base can't find a file that only the fix produces.
  const addsFiles = replay.change.production.some((file) => !replay.change.base.files.has(file));
  const lessMadeBy = (run: RunResult, base: OutputPolicy): OutputPolicy =>
    addsFiles
      ? withholding(
          base,
          run.rewritten.filter((file) => outputs.has(file)),
        )
      : base;
  const asItIs = { policy: lessMadeBy(control, policy), control };
  const used = derived.usedBy(control);
  if (used.length === 0) return asItIs;

  const named = (files: string[]): string => [...new Set(files.map(derived.groupOf))].slice(0, 3).join(', ');
  const builds = policy.builds.length > 0 ? [] : await buildStepsFor(used, derived, replay);
  // Output that can be rebuilt is, whatever its age.
  const suspects = used.filter(
    (file) => derived.mayHoldChange(file) || (builds.length > 0 && outputs.has(file)),
  );
  log(
    'replay',
    `The tests read ${named(used)}. Of that, the change may have gone into: ${named(suspects) || 'nothing'}.`,
  );
  if (suspects.length === 0) return asItIs;

  const canWithhold = (file: string): boolean =>
    loose.has(file) && !SETTINGS.test(file.replace(/^(dist|build|lib|out)\/.*/, ''));
  const groups = new Set(suspects.filter((file) => outputs.has(file)).map(derived.groupOf));
  const data = suspects.filter((file) => !outputs.has(file) && canWithhold(file));
  const withoutData = withholding(asItIs.policy, data);
  if (suspects.every(canWithhold)) {
    const without = withholding(
      withoutData,
      [...outputs].flatMap(([file, group]) => (groups.has(group) ? file : [])),
    );
    const bare = await runControl(without);
    if (doesAsWell(bare, control)) return { policy: without, control: bare };
  }

  const doubted = (run: RunResult, files: string[]): string[] =>
    files.filter((file) => derived.mayHoldChange(file) && !derived.isKeptByTests(file, run));
  const needsBuild = suspects.some((file) => outputs.has(file)) || doubted(control, suspects).length > 0;
  if (builds.length > 0 && needsBuild) {
    const building = { ...withoutData, builds };
    const built = await runControl(building);
    const left = derived.usedBy(built).filter((file) => outputs.has(file) || !built.rewritten.includes(file));
    if (doesAsWell(built, control) && doubted(built, left).length === 0) {
      const note = `The tests read ${named(suspects)}, which git ignores, so it was rebuilt for each run with: ${builds.map(({ line }) => line).join('; ')}.`;
      return { policy: lessMadeBy(built, building), control: built, note };
    }
  }
  const left = doubted(control, suspects);
  const oversized = left.find((file) => replay.unwatched.oversized.includes(file));
  if (oversized)
    return {
      ...asItIs,
      doubt: `the tests need ${oversized}, a new file too large for a snapshot, so it is on both sides. Add it with "git add" and replay.`,
    };
  if (left.length === 0) return asItIs;
  return {
    ...asItIs,
    doubt: `the tests read ${named(left)}, which git ignores and which may have been built from the fix. Name the command that makes it as "build" in probative.json.`,
  };
}
