import path from 'node:path';
import { relativeInside } from '../platform/paths';
import {
  classifyLine,
  isTestScript,
  runsTests,
  type ClassifiedStep,
  type ClassifyContext,
  type CheckInvocation,
  type ScriptEdit,
} from './classify';
import { changesFor, remoteObstacleInScripts } from './indirect';
import { startsOwnProgram } from './own-programs';
import type { Redirect } from './parse';
import { entersAnotherMachine, remoteReason } from './remote';
import { onlyReads } from './roles';
import { textOf } from './steps';
import { rewritesSource, writesProjectFile } from './tree-changes';
import { settingsFilesOf, sourcesMissingFile, textsRunBy, withConditionsKept } from './variable-steps';

export interface PlannedStep extends ClassifiedStep {
  directory: string;
  isCheck: boolean;
}

/** The part of a line that may be repeated. */
export interface CheckPlan {
  /** `tests` replays by itself; a `script` on request; `other` only when someone names it as the check. */
  kind: 'tests' | 'script' | 'other';
  /** Each of its checks starts a runner that we know, directly or from a package script or a recipe. No name decides this. */
  runsKnownRunner: boolean;
  /** The line and the folder that it was planned from. */
  source: { line: string; cwd: string };
  steps: PlannedStep[];
  /** Absolute. The folder that the first check runs in, or that its flags send it to. */
  directory: string;
  invocations: CheckInvocation[];
  /** Tests may run through something we can't see into, such as make. */
  opaque: boolean;
  scriptEdits: ScriptEdit[];
  /** Absolute paths that its steps may read variables from. Not all of them exist. */
  settingsFiles: string[];
  /** The steps left out that do more than print, as typed. */
  dropped: string[];
  /** What an exit status of the whole line says of the check. */
  status: { zeroMeansPassed: boolean; nonZeroMeansFailed: boolean };
  /** A dropped step that changes the tree before the check, and one that does so after it. */
  treeChange: { before?: string; after?: string };
  /** Why the check can't be repeated faithfully. */
  obstacle?: string;
}

/** Without a test runner, the check is the script named like a test, else the first script, else what is left. */
function chooseChecks(
  steps: ClassifiedStep[],
  root: string,
): { kind: CheckPlan['kind']; checks: ClassifiedStep[] } | undefined {
  if (steps.some(runsTests))
    return { kind: 'tests', checks: steps.filter((step) => runsTests(step) || isTestScript(step)) };
  if (steps.some(isTestScript)) return { kind: 'script', checks: steps.filter(isTestScript) };
  for (const role of ['script', 'other', 'assertion', 'lint', 'build', 'filter'] as const) {
    const check = steps.find(
      (step) =>
        step.role === role &&
        !rewritesSource(step) &&
        !/^(rm|mv|cp|ln|touch|mkdir|chmod|tee)$/.test(step.argv[0] ?? ''),
    );
    if (check)
      return {
        kind: role === 'script' || startsOwnProgram(check, root) ? 'script' : 'other',
        checks: [check],
      };
  }
  return undefined;
}

/** A script may be fed by `echo … |` and judged by a `| grep -q` or an `&& diff` after it. */
function companionsOf(check: ClassifiedStep, steps: ClassifiedStep[]): ClassifiedStep[] {
  const at = steps.indexOf(check);
  let start = at;
  while (steps[start - 1]?.next === '|' && steps[start - 1]?.role === 'filter') start -= 1;
  let end = at;
  for (let next = at + 1; /^(\||&&)$/.test(steps[next - 1]?.next ?? ''); next += 1) {
    if (steps[next]?.role === 'assertion' && steps[next]?.next !== '|') end = next;
    else if (steps[next]?.role !== 'filter' || steps[next - 1]?.next !== '|') break;
  }
  return steps.slice(start, end + 1);
}

/** Input stays. Output stays only where a later step of the check may read it: in the project, so in the sandbox. */
function repeatableRedirects(step: ClassifiedStep, root: string, isRead: boolean): Redirect[] {
  return step.command.redirects.filter(({ operator, target }) => {
    if (operator.startsWith('<')) return true;
    if (!isRead || !target?.literal) return false;
    const isInside =
      !target.text.startsWith('~') &&
      relativeInside(root, path.resolve(step.directory ?? root, target.value)) !== undefined;
    return operator === '>&' || target.value === '/dev/null' || isInside;
  });
}

/** A `$(…)` or the text of an `eval` can't be taken out of its step. Returns one that must not be repeated. */
async function forbiddenSubstitution(
  step: ClassifiedStep,
  context: ClassifyContext,
): Promise<string | undefined> {
  for (const text of textsRunBy(step)) {
    const inner = await classifyLine(text, context);
    const isAllowed = (each: ClassifiedStep): boolean =>
      (each.role !== 'outward' || onlyReads(each.argv)) &&
      !rewritesSource(each) &&
      each.command.redirects.every(
        ({ operator, target }) => operator.startsWith('<') || /^(\d|\/dev\/null)$/.test(target?.value ?? ''),
      );
    if (!inner.complete || !inner.steps.every(isAllowed)) return text;
  }
  return undefined;
}

async function obstacleTo(steps: ClassifiedStep[], context: ClassifyContext): Promise<string | undefined> {
  for (const step of steps) {
    const shown = textOf(step.command);
    if (step.directory === undefined)
      return `The folder in which "${shown}" runs can't be told from the line. Give cd a plain path.`;
    if (step.nested && step.command.words.some((word) => !word.literal)) {
      return `"${shown}" takes its arguments from a loop or a condition. Run the check on a line of its own.`;
    }
    if (step.outerWrapper)
      return `"${step.outerWrapper}" sets variables for a shell that it starts, and the steps of that shell can't be repeated without it. Put it directly before the test command.`;
    if (step.next === '&&' && sourcesMissingFile(step))
      return `"${shown}" sets variables for the check, and its file no longer exists. Restore it, or set the variables on the check's line.`;
    const substitution = await forbiddenSubstitution(step, context);
    if (substitution !== undefined)
      return `Repeating the check would also run "${substitution}". Write its result into the line, or into a file that the line sources.`;
  }
  return undefined;
}

export function statusMeaning(steps: ClassifiedStep[], checks: ClassifiedStep[]): CheckPlan['status'] {
  const first = steps.findIndex((step) => checks.includes(step));
  const hasPipefail = steps
    .slice(0, first)
    .some(({ argv }) => argv[0] === 'set' && argv.includes('pipefail'));
  const passesStatusOn = (step: ClassifiedStep, at: number): boolean =>
    step.next === '&&' ||
    (step.next === ';' && at === steps.length - 1) ||
    (step.next === '|' &&
      (hasPipefail || (checks.includes(steps[at + 1] ?? step) && steps[at + 1] !== undefined)));
  const zeroMeansPassed =
    !checks.some((step) => step.nested) &&
    steps[first - 1]?.next !== '||' &&
    steps.every((step, at) => at < first || passesStatusOn(step, at));
  const onlyChecksCanFail = steps.every(
    (step) => checks.includes(step) || step.role === 'cd' || step.role === 'setup',
  );
  return { zeroMeansPassed, nonZeroMeansFailed: zeroMeansPassed && onlyChecksCanFail };
}

/** A target that only mentions tests in its name is a test run if it starts one. Otherwise its purpose is unknown. */
async function confirmed(step: ClassifiedStep, context: ClassifyContext): Promise<ClassifiedStep> {
  if (!step.isUnconfirmed) return step;
  const { innerSteps } = await changesFor([step], context);
  return innerSteps.some((inner) => runsTests(inner) && !inner.isUnconfirmed)
    ? step
    : { ...step, role: 'other' };
}

async function startsKnownRunner(check: ClassifiedStep, context: ClassifyContext): Promise<boolean> {
  const isRunner = ({ role }: ClassifiedStep): boolean => role === 'runner';
  return (
    isRunner(check) || (runsTests(check) && (await changesFor([check], context)).innerSteps.some(isRunner))
  );
}

/** Why the checks can't be repeated, if a step that is taken out of them may be the tests. The rest would always pass. */
async function lostCheckObstacle(
  checks: ClassifiedStep[],
  context: ClassifyContext,
): Promise<string | undefined> {
  const { innerSteps, outwardSteps = [] } = await changesFor(checks, context);
  const isCall = (step: ClassifiedStep): boolean =>
    step.role !== 'script' && (step.innerSteps !== undefined || step.indirectCalls.length > 0);
  const programs = [...checks, ...innerSteps].filter((step) => !isCall(step));
  if (programs.some((step) => runsTests(step) || isTestScript(step))) return undefined;
  const remote = [...programs, ...outwardSteps].find(entersAnotherMachine);
  if (remote) return remoteReason(remote);
  const [outward] = outwardSteps;
  return outward && !programs.some(({ role }) => ['script', 'other', 'assertion', 'build'].includes(role))
    ? `The check is "${textOf(outward.command)}", which is never repeated. Name the tests' own command: probative replay -- COMMAND.`
    : undefined;
}

/** Finds the check in a shell line, and what must be repeated with it. Returns undefined if the line holds none. */
export async function planCheck(line: string, context: ClassifyContext): Promise<CheckPlan | undefined> {
  const { steps: typed, complete } = await classifyLine(line, context);
  const steps = await Promise.all(withConditionsKept(typed).map((step) => confirmed(step, context)));
  const folderOf = (step?: ClassifiedStep): string => step?.projectFolder ?? step?.directory ?? context.cwd;
  const isInProject = (step: ClassifiedStep): boolean =>
    relativeInside(context.root, step.directory === undefined ? context.root : folderOf(step)) !== undefined;
  // One line may test several projects, and only this project's tests are its check.
  const ownSteps = steps.filter(isInProject);
  const chosen = chooseChecks(ownSteps.some(runsTests) ? ownSteps : steps, context.root);
  if (!chosen) return undefined;
  const checks =
    chosen.kind === 'tests'
      ? chosen.checks
      : [...new Set(chosen.checks.flatMap((check) => companionsOf(check, steps)))];
  const first = steps.findIndex((step) => checks.includes(step));
  const last = steps.findLastIndex((step) => checks.includes(step));

  const isBuild = (step: ClassifiedStep): boolean => step.role === 'build' && isInProject(step);
  // What a subshell sets is lost when it ends.
  const reachesCheck = ({ subshell }: ClassifiedStep): boolean =>
    !subshell || steps.some((step) => step.subshell === subshell && (checks.includes(step) || isBuild(step)));
  const prepares = (step: ClassifiedStep): boolean =>
    (step.role === 'setup' && reachesCheck(step)) || isBuild(step);
  const kept = steps.filter(
    (step, at) =>
      checks.includes(step) ||
      (at < last && prepares(step) && textOf({ ...step.command, redirects: [] }) !== ''),
  );
  const dropped = steps.filter((step) => !kept.includes(step) && step.role !== 'cd');
  const planned = kept.map((step): PlannedStep => {
    const isRead = chosen.kind !== 'tests' && checks.includes(step) && step !== steps[last];
    const pipes = step.next === '|' && checks.includes(steps[steps.indexOf(step) + 1] ?? step) && isRead;
    const command = { ...step.command, redirects: repeatableRedirects(step, context.root, isRead) };
    return {
      ...step,
      command,
      directory: step.directory ?? context.cwd,
      isCheck: checks.includes(step),
      next: pipes ? '|' : '&&',
    };
  });

  const before = dropped.find((step) => steps.indexOf(step) < first && rewritesSource(step));
  const after = dropped.find(
    (step) => steps.indexOf(step) > first && (rewritesSource(step) || writesProjectFile(step, context.root)),
  );
  const changes = await changesFor(kept, context);
  const invocations = checks.flatMap((step) => step.invocations);
  const reached = [...kept, ...changes.innerSteps];
  const areKnown = await Promise.all(checks.map((check) => startsKnownRunner(check, context)));
  return {
    kind: chosen.kind,
    runsKnownRunner: areKnown.every(Boolean),
    source: { line, cwd: context.cwd },
    steps: planned,
    directory: folderOf(steps[first]),
    invocations,
    opaque:
      checks.some((step) => step.role !== 'runner') || invocations.some((invocation) => !invocation.runner),
    scriptEdits: changes.scriptEdits,
    settingsFiles: reached.flatMap(settingsFilesOf),
    dropped: [
      ...dropped
        .filter((step) => !onlyReads(step.argv) && step.argv[0] !== 'tee')
        .map((step) => textOf(step.command)),
      ...changes.droppedInside,
    ],
    status: statusMeaning(steps, checks),
    treeChange: { before: before && textOf(before.command), after: after && textOf(after.command) },
    obstacle: complete
      ? (changes.obstacle ??
        (await lostCheckObstacle(checks, context)) ??
        (await remoteObstacleInScripts(reached, context)) ??
        (await obstacleTo(kept, context)))
      : 'The line is not valid POSIX shell, so its steps cannot be told apart. Run the check on a line of its own.',
  };
}

/** What must change in the scripts and recipes behind a line that is run whole, as a build step is. */
export async function planBuild(
  line: string,
  context: ClassifyContext,
): Promise<Pick<CheckPlan, 'scriptEdits' | 'obstacle'>> {
  return changesFor((await classifyLine(line, context)).steps, context);
}
