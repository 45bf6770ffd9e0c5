import { log } from '../platform/log';
import type { OutputPolicy } from './builds';
import { SETTINGS, type DerivedFiles } from './derived';
import type { Replay } from './prepare';
import { headline, type RunResult } from './results';
import type { BuildStep } from './runnable';
import type { ProjectCache } from './sandbox/project-cache';

export interface OutputDecision {
  policy: OutputPolicy;
  /** The control run under that policy. */
  control: RunResult;
  /** Why a pass on the base can't be trusted. */
  doubt?: string;
  /** One ignored file of each file or folder that the policy's steps rebuild, with that name. */
  rebuilt?: Record<string, string>;
}

const NEEDS_KEPT = 8;

const listed = (names: string[]): string => [...new Set(names)].slice(0, 3).join(', ');

export function noteOn({ rebuilt, policy }: OutputDecision): string[] {
  const steps = policy.builds.map(({ line }) => line).join('; ');
  return rebuilt
    ? [
        `The tests read ${listed(Object.values(rebuilt))}, which git ignores, so it was rebuilt for each state with: ${steps}.`,
      ]
    : [];
}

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

async function buildStepsFor(files: string[], { change, supports }: Replay): Promise<BuildStep[]> {
  const steps = new Map<string, BuildStep>();
  for (const file of files) {
    for (const { ignored } of supports) {
      const step = await ignored?.buildStep?.(file, change.candidate);
      if (step) steps.set(`${step.directory}\0${step.line}`, { ...step, isFound: true });
      if (step) break;
    }
  }
  return [...steps.values()];
}

/** Remembers the checks whose tests have read output that had to be rebuilt. */
export class NeededBuilds {
  constructor(
    private readonly replay: Replay,
    private readonly cache: ProjectCache,
  ) {}

  private get needs(): [check: string, rebuilt: Record<string, string>][] {
    return this.cache.read('needed-builds', 1) ?? [];
  }

  async recall(): Promise<{ builds: BuildStep[]; rebuilt: Record<string, string> } | undefined> {
    const { shownCheck, borrowed, change, config } = this.replay;
    const rebuilt = this.needs.find(([check]) => check === shownCheck)?.[1];
    if (!rebuilt || config.build || change.production.length === 0) return undefined;
    const files = Object.keys(rebuilt);
    const builds = files.every((file) => borrowed.outputs.has(file))
      ? await buildStepsFor(files, this.replay)
      : [];
    return builds.length > 0 ? { builds, rebuilt } : undefined;
  }

  remember({ rebuilt }: OutputDecision): void {
    const { needs, replay } = this;
    const others = needs.filter(([check]) => check !== replay.shownCheck);
    if (rebuilt)
      this.cache.write('needed-builds', 1, [[replay.shownCheck, rebuilt], ...others].slice(0, NEEDS_KEPT));
    else if (others.length < needs.length) this.cache.write('needed-builds', 1, others);
  }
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

  const named = (files: string[]): string => listed(files.map(derived.groupOf));
  const samples = new Map(used.map((file) => [derived.groupOf(file), file]));
  const builds = policy.builds.length > 0 ? [] : await buildStepsFor([...samples.values()], replay);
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
      const rebuilt = [...samples].flatMap(([group, file]) =>
        suspects.some((each) => derived.groupOf(each) === group) ? [[file, group] as const] : [],
      );
      return { policy: lessMadeBy(built, building), control: built, rebuilt: Object.fromEntries(rebuilt) };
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
