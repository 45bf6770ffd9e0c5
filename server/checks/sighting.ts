import { randomBytes } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { LANGUAGES } from '../languages';
import type { Check, CheckFacts } from '../ledger/records';
import { relativeInside } from '../platform/paths';
import type { BaseChoice } from '../protocol/replay';
import { planIn } from '../replay/prepare';
import type { CheckPlan } from '../shell/plan';
import { describePlan } from '../shell/render';
import { redactLine } from '../shell/secrets';
import { quote } from '../shell/words';
import type { CodeState } from './code-state';

/** A terminal and a hook report the same run within this time of each other. */
const SAME_RUN_WITHIN = 15_000;

export interface Run {
  line: string;
  /** Absolute. */
  cwd: string;
  /** The environment it ran in, where known. It is held in memory only. */
  env?: NodeJS.ProcessEnv;
}

export interface EndedRun extends Run {
  /** `terminal`, `task`, or an agent's name. */
  source: string;
  exitCode?: number;
  /** Milliseconds. By default the time since `started`. */
  duration?: number;
  session?: string;
  taskBase?: BaseChoice;
}

/** A line that holds a check of this repository. */
export interface Sighting {
  plan: CheckPlan;
  /** What a replay repeats, less secrets. */
  steps: string;
  /** Where a replay starts, from the root. */
  directory: string;
  /** The line as it is to be run from there, secrets and all. */
  line: string;
}

export const newId = (): string => `${Date.now().toString(36)}-${randomBytes(4).toString('hex')}`;

export async function sight(
  root: string,
  { line, cwd, env = process.env }: Run,
): Promise<Sighting | undefined> {
  const { plan } = await planIn(LANGUAGES, root, line, cwd, env);
  if (!plan || relativeInside(root, plan.directory) === undefined) return undefined;
  const directory = relativeInside(root, realpathSync.native(cwd));
  // A line that starts outside the project gets there by its own `cd`, which may be relative.
  const startsAnywhere = directory !== undefined || /^cd ["']?[/~]/.test(line);
  return {
    plan,
    steps: redactLine(describePlan(plan, root)),
    directory: directory ?? '',
    line: startsAnywhere ? line : `cd ${quote(cwd)} && ${line}`,
  };
}

export function newFacts(
  { line, directory, steps }: Sighting,
  { snapshot: { unstored, ...snapshot }, code }: CodeState,
): Omit<CheckFacts, 'source' | 'observed'> {
  return { id: newId(), at: Date.now(), command: redactLine(line), directory, steps, snapshot, code };
}

/** What a shell reports for a program that it can't find or can't start. */
export const neverStarted = (exitCode: number | undefined): boolean => exitCode === 126 || exitCode === 127;

/** Nothing when the line's exit status is unknown, or says nothing of its check. */
export function passedBy({ status }: CheckPlan, exitCode: number | undefined): boolean | undefined {
  if (exitCode === 0) return status.zeroMeansPassed ? true : undefined;
  return exitCode !== undefined && !neverStarted(exitCode) && status.nonZeroMeansFailed ? false : undefined;
}

export function factsIn({
  state,
  verdict,
  provisional,
  reason,
  counts,
  pid,
  reportedAt,
  ...facts
}: Check): CheckFacts {
  return facts;
}

export function isSameRun(earlier: Check, later: CheckFacts): boolean {
  const isOtherWay = earlier.observed && (earlier.session === undefined) !== (later.session === undefined);
  return (
    isOtherWay &&
    earlier.steps === later.steps &&
    earlier.code === later.code &&
    later.at - earlier.at < SAME_RUN_WITHIN
  );
}

/** The agent knows its name, its session and where its task began; the terminal knows the exit status. */
export function mergeSightings(earlier: Check, later: CheckFacts): CheckFacts {
  const [agent, terminal] =
    later.session === undefined ? [factsIn(earlier), later] : [later, factsIn(earlier)];
  return {
    ...agent,
    id: earlier.id,
    passed: terminal.passed ?? agent.passed,
    duration: terminal.duration ?? agent.duration,
  };
}
