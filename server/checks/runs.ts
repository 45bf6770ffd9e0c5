import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { LANGUAGES } from '../languages';
import type { CheckFacts } from '../ledger/records';
import { relativeInside } from '../platform/paths';
import type { SnapshotOptions } from '../project/snapshot';
import type { Shell } from '../protocol/checks';
import type { BaseChoice } from '../protocol/replay';
import { changedTreeReason, planIn } from '../lab/prepare';
import { shortHash } from '../platform/text';
import { picksTests } from '../questions/commands';
import { preambleOf, stepsAffecting, type CarriedStep } from '../shell/carried';
import { SHELL_NAMES, toBash } from '../shell/dialects';
import type { CheckPlan } from '../shell/plan';
import { describePlan } from '../shell/render';
import { redactLine } from '../shell/secrets';
import { quote } from '../shell/words';
import type { CodeState } from './code-state';
import { withScriptsKept } from './temporary-scripts';

/** A terminal and a hook report the same run within this time of each other. */
const SAME_RUN_WITHIN = 15_000;
/** A glob can stand for thousands of files, and the ledger must stay quick to read. */
const LONGEST_STEPS = 1000;

export interface Run {
  line: string;
  /** Absolute. */
  cwd: string;
  /** The shell that read the line. By default Bash. */
  shell?: Shell;
  /** The environment it ran in, where known. Only its toolchain is stored. */
  env?: NodeJS.ProcessEnv;
  /** The process id of its terminal's shell. */
  terminal?: number;
  /** What earlier commands have set in its shell, where `env` does not show that. */
  carried?: CarriedStep[];
}

export interface EndedRun extends Run, Pick<SnapshotOptions, 'unstaged'> {
  /** `terminal`, `task`, or an agent's name. */
  source: string;
  exitCode?: number;
  /** Milliseconds. By default the time since `started`. */
  duration?: number;
  /** What it printed, where that is known. */
  output?: string;
  /** It goes on in the background. */
  isRunning?: boolean;
  session?: string;
  taskBase?: BaseChoice;
  /** Why it must not be replayed unasked. */
  doubt?: string;
}

/** A line that holds a check of this repository. */
export interface RecognisedRun {
  plan: CheckPlan;
  /** What a replay repeats, less secrets. */
  steps: string;
  /** Where a replay starts, from the root. */
  directory: string;
  /** The line as Bash is to run it from there, secrets and all. It starts with the steps that are carried. */
  line: string;
  /** A hash of those steps, less secrets. */
  carried?: string;
  /** The line as it was typed, and in which shell. */
  typed: string;
  shell?: Shell;
  /** Why no replay can repeat it in Bash. */
  unsupported?: string;
  /** That, or why the tree as it stands may not be what was tested. */
  obstacle?: string;
  /** The texts of the project's scripts that the line ran and then deleted. */
  deleted?: Map<string, string>;
  /** A pattern that matches no file. */
  unmatched?: string;
}

export const newId = (): string => `${Date.now().toString(36)}-${randomBytes(4).toString('hex')}`;

export async function recognise(root: string, run: Run): Promise<RecognisedRun | undefined> {
  const { line: typed, cwd, env = process.env, shell = 'bash' } = run;
  const { line: inBash, unsupported, unmatched } = await toBash(typed, shell, cwd);
  const first = await planIn(LANGUAGES, root, inBash, cwd, env);
  const kept = first.plan?.kind === 'script' ? await withScriptsKept(inBash, { root, cwd, env }) : undefined;
  const line = kept?.line ?? inBash;
  const { plan } = line === inBash ? first : await planIn(LANGUAGES, root, line, cwd, env);
  if (!plan || relativeInside(root, plan.directory) === undefined) return undefined;
  const directory = relativeInside(root, realpathSync.native(cwd));
  // A line that starts outside the project gets there by its own `cd`, which may be relative.
  const start = directory !== undefined || /^cd ["']?[/~]/.test(line) ? '' : `cd ${quote(cwd)} && `;
  const steps = redactLine(describePlan(plan, root));
  const refusal =
    unsupported &&
    `Replays use Bash, and "${redactLine(unsupported)}" of ${SHELL_NAMES[shell]} can't be translated. Run the check in plain words, on a line of its own.`;
  const carried = stepsAffecting(line, run.carried ?? [], env);
  const preamble = preambleOf(carried, cwd);
  const notCarried = carried.find((step) => step.obstacle)?.obstacle;
  return {
    plan,
    steps: steps.length > LONGEST_STEPS ? `${steps.slice(0, LONGEST_STEPS)} ${shortHash(steps)}` : steps,
    directory: directory ?? '',
    line: (preamble && directory === undefined ? `cd ${quote(cwd)}\n` : start) + preamble + line,
    carried: preamble ? shortHash(redactLine(preamble)) : undefined,
    typed: start + typed,
    shell: run.shell,
    unsupported: refusal,
    obstacle:
      refusal ??
      (notCarried && redactLine(notCarried)) ??
      (plan.treeChange.after && changedTreeReason(plan.treeChange.after)),
    deleted: kept?.deleted,
    unmatched,
  };
}

export const expectsRunner = ({ invocations }: CheckPlan): boolean =>
  invocations.some(({ runner }) => runner);

export const isWatcher = ({ plan }: RecognisedRun): boolean =>
  plan.invocations.some(({ isWatching }) => isWatching);

/** Whether a runner was given a file or a folder that does not exist. It may be a typing error, or only a filter. */
export function namesMissingPath({ plan }: RecognisedRun): boolean {
  const isPath = (word: string): boolean =>
    !/^-|[*?{=]|\.\.\./.test(word) &&
    (word.includes('/') || LANGUAGES.some((language) => language.owns(word)));
  return plan.invocations.some(({ argv, directory }) =>
    argv
      .slice(1)
      .map((word) => word.replace(/:.*/, ''))
      .some((word) => isPath(word) && !existsSync(path.resolve(directory, word))),
  );
}

export function newFacts(
  { typed, shell, directory, steps, plan, obstacle, carried }: RecognisedRun,
  { snapshot: { unstored, ...snapshot }, ...state }: CodeState,
): Omit<CheckFacts, 'source' | 'observed'> {
  const about = { kind: plan.kind, expectsRunner: expectsRunner(plan), obstacle };
  const command = redactLine(typed);
  return {
    id: newId(),
    at: Date.now(),
    command,
    shell,
    directory,
    steps,
    carried,
    snapshot,
    ...state,
    ...about,
    picksTests: (!plan.opaque && plan.invocations.every(picksTests)) || undefined,
  };
}

/** What a shell reports for a program that it can't find or can't start. */
export const neverStarted = (exitCode: number | undefined): boolean => exitCode === 126 || exitCode === 127;

/**
 * What shells report for SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM and Ctrl+Z, what `timeout` reports, and Windows'
 * status for Ctrl+C, unsigned and signed. A crash is not among them: it is a failure.
 */
const INTERRUPTIONS = [129, 130, 131, 137, 143, 146, 148, 124, 0xc000013a, 0xc000013a | 0];

export const wasInterrupted = (exitCode = 0): boolean => INTERRUPTIONS.includes(exitCode);

/** Whether the runner ends with this status after Ctrl+C too. An agent's hook reads the output, and so can tell. */
export function isAmbiguous({ plan }: RecognisedRun, { exitCode, session }: EndedRun): boolean {
  const isOwnStatus = exitCode !== undefined && !plan.opaque && session === undefined;
  return isOwnStatus && plan.invocations.some(({ interruptedStatus }) => interruptedStatus === exitCode);
}

/** Returns undefined if the line's exit status is unknown, or says nothing of its check. */
export function passedBy(run: RecognisedRun, exitCode: number | undefined): boolean | undefined {
  const { status } = run.plan;
  if (run.obstacle || wasInterrupted(exitCode) || (run.unmatched && exitCode)) return undefined;
  if (exitCode === 0) return status.zeroMeansPassed ? true : undefined;
  return exitCode !== undefined && !neverStarted(exitCode) && status.nonZeroMeansFailed ? false : undefined;
}

export function isSameRun(earlier: CheckFacts, later: CheckFacts): boolean {
  const isOtherWay = earlier.observed && (earlier.session === undefined) !== (later.session === undefined);
  return (
    isOtherWay &&
    earlier.steps === later.steps &&
    earlier.code === later.code &&
    later.at - earlier.at < SAME_RUN_WITHIN
  );
}

/** The agent knows its name, its session and where its task began; the terminal knows the exit status. */
export function mergeReports(earlier: CheckFacts, later: CheckFacts): CheckFacts {
  const [agent, terminal] = later.session === undefined ? [earlier, later] : [later, earlier];
  // A later report of a pass is another run. Otherwise one side may have seen an interruption that the other missed.
  const isInterrupted = later.passed ? undefined : (terminal.isInterrupted ?? agent.isInterrupted);
  return {
    ...agent,
    id: earlier.id,
    isInterrupted,
    passed: isInterrupted ? undefined : (terminal.passed ?? agent.passed),
    duration: terminal.duration ?? agent.duration,
  };
}
