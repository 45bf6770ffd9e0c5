import path from 'node:path';
import { packageScriptShell } from '../platform/programs';
import {
  programOfCall,
  scriptCallOf,
  scriptsAt,
  type PackageScripts,
  type ProjectFiles,
  type ScriptCall,
} from './package-scripts';
import { keepingProbes } from './probe-variables';
import { entersAnotherMachine, remoteReason } from './remote';
import { isRespelled, keepSteps } from './rewrite';
import {
  arrangesFiles,
  hidesSteps,
  isNamedForTests,
  isNamedOutward,
  onlyMentionsTests,
  onlyReads,
  roleOf,
  roleOfTarget,
  scriptFile,
  targetsOf,
  type CommandRole,
} from './roles';
import { isDirectoryChange, stepsOf, textOf, type LineContext, type ShellStep } from './steps';
import { withValues } from './words';
import { programIndex } from './wrappers';

/** What the shell module needs to know of a test runner. */
export interface KnownRunner {
  name: string;
  /** Whether this command runs tests. `argv` starts at the program, past wrappers such as `npx` or `uv run`. */
  matches(argv: string[]): boolean;
  /** The command without what must not be repeated: watching, updating snapshots, installing, deploying. */
  repeatable?(argv: string[]): string[];
  /** Whether this command, typed in a terminal, stays and runs the tests again after each edit. */
  watches?(argv: string[], env: NodeJS.ProcessEnv): boolean;
  /** The ordinary exit status with which it answers Ctrl+C, if it has one. */
  interruptedStatus?: number;
}

export interface ClassifyContext extends LineContext {
  runners: readonly KnownRunner[];
  /** Without it, package scripts are read from the disk, and workspaces and recipes are not looked into. */
  project?: ProjectFiles;
  /** Nobody ran this line and nothing confines it, so only what is plainly a build may stay. */
  onlyPlainBuilds?: boolean;
}

/** A runner's command, or a script's, wherever it stands: in the line or in a package script. */
export interface CheckInvocation extends Pick<KnownRunner, 'interruptedStatus'> {
  runner?: string;
  /** The runner's command with the flags that `argv` leaves out. */
  typed?: string[];
  isWatching?: boolean;
  argv: string[];
  directory: string;
}

/** A package script, or with no `name` a whole file, with the steps that are no part of the check taken out. */
export interface ScriptEdit {
  file: string;
  name?: string;
  text: string;
}

/** A command that reaches scripts or recipes by a way of its own. */
export type IndirectCall = Pick<CheckInvocation, 'argv' | 'directory'>;

export interface ScriptChanges {
  scriptEdits: ScriptEdit[];
  /** Steps of scripts that are left out, as typed. */
  droppedInside: string[];
  indirectCalls: IndirectCall[];
  /** The steps that stay in the scripts that it calls, at any depth. */
  innerSteps?: ClassifiedStep[];
  /** The steps that are taken out of those scripts because they must never be repeated. */
  outwardSteps?: ClassifiedStep[];
  /** Why it can't be repeated faithfully. */
  obstacle?: string;
}

export interface ClassifiedStep extends ShellStep, ScriptChanges {
  role: CommandRole | 'runner' | 'cd';
  /** Set when the step itself is the runner's command. */
  runner?: KnownRunner;
  invocations: CheckInvocation[];
  /** The script that it calls does more than start a runner. */
  hasOtherSteps?: boolean;
  /** It is a `suite` only by a name such as `db:test:reset`, which proves nothing. */
  isUnconfirmed?: boolean;
}

const DEEPEST_SCRIPT = 6;

export const runsTests = (step: ClassifiedStep): boolean => step.role === 'runner' || step.role === 'suite';

export const onlyStartsRunners = (steps: ClassifiedStep[]): boolean =>
  steps.every(({ role, hasOtherSteps }) => !hasOtherSteps && ['cd', 'setup', 'runner'].includes(role));

export function isTestScript(step: ClassifiedStep): boolean {
  return step.role === 'script' && isNamedForTests(scriptFile(step.argv) ?? '');
}

/** The step's command with `argv` in place of its program and arguments. */
export function withArgv(step: ShellStep, argv: string[]): ShellStep['command'] {
  const { words } = step.command;
  const wrappers = words.slice(0, words.length - step.argv.length);
  return { ...step.command, words: [...wrappers, ...withValues(words.slice(wrappers.length), argv)] };
}

function sourcingObstacle({ argv: [program = '', file], command }: ShellStep): string | undefined {
  return /^(source|\.)$/.test(program) && isNamedOutward(file)
    ? `"${textOf(command)}" may set variables that the check needs, but a script of that name is never repeated. Set the variables in a file of their own.`
    : undefined;
}

function classifyProgram(step: ShellStep, context: ClassifyContext): ClassifiedStep {
  const directory = step.directory ?? context.cwd;
  const indirectCalls = hidesSteps(step.argv) ? [{ argv: step.argv, directory }] : [];
  const plain = { scriptEdits: [], droppedInside: [], indirectCalls };
  const runner = context.runners.find((each) => each.matches(step.argv));
  if (!runner) {
    const role = isDirectoryChange(step) ? 'cd' : roleOf(step.argv);
    return {
      ...step,
      ...plain,
      role,
      isUnconfirmed: role === 'suite' && targetsOf(step.argv).some(onlyMentionsTests),
      obstacle: sourcingObstacle(step),
      invocations: ['script', 'suite', 'other'].includes(role) ? [{ argv: step.argv, directory }] : [],
    };
  }
  const argv = runner.repeatable?.(step.argv) ?? step.argv;
  const isWatching = runner.watches?.(step.argv, context.env);
  const invocations = [
    {
      runner: runner.name,
      interruptedStatus: runner.interruptedStatus,
      isWatching,
      typed: step.argv,
      argv,
      directory,
    },
  ];
  return { ...step, ...plain, command: withArgv(step, argv), argv, role: 'runner', runner, invocations };
}

/**
 * A test script's unknown steps prepare its tests and stay; what follows the last test only reports or cleans up.
 * Any other script, such as `release`, keeps no more than a typed line would.
 */
function keptInScript(steps: ClassifiedStep[], isForTests: boolean): ClassifiedStep[] {
  const isCheck = (step: ClassifiedStep): boolean => runsTests(step) || isTestScript(step);
  const last = steps.findLastIndex(isCheck);
  return steps.filter((step, at) => {
    if (isCheck(step)) return true;
    if (step.role === 'outward' || step.role === 'lint' || (last >= 0 && at > last)) return false;
    const guardsSetting = step.role === 'assertion' && steps[at + 1]?.role === 'setup';
    return isForTests || guardsSetting || ['cd', 'setup', 'build'].includes(step.role);
  });
}

/** A script that holds no tests is itself the check, or a build, and loses only what must never be repeated. */
function keptInMainScript(steps: ClassifiedStep[], named: CommandRole): ClassifiedStep[] {
  const holdsTests = steps.some(
    (step) =>
      runsTests(step) || (named === 'suite' ? ['script', 'other'].includes(step.role) : isTestScript(step)),
  );
  return holdsTests
    ? keptInScript(steps, named === 'suite' || named === 'build')
    : steps.filter(({ role }) => role !== 'outward');
}

/** The one command of a script named as a build is that build, whatever it is called. */
function plainBuildSteps(steps: ClassifiedStep[], isNamedBuild: boolean): ClassifiedStep[] {
  const isPlain = ({ role, argv }: ClassifiedStep): boolean =>
    ['cd', 'setup', 'build', 'filter'].includes(role) || arrangesFiles(argv);
  const unknown = steps.filter((step) => !isPlain(step));
  const isTheBuild = isNamedBuild && unknown.length === 1 && steps.every(({ role }) => role !== 'build');
  return isTheBuild ? steps : steps.filter(isPlain);
}

/** What stays of a script, with the `pre` and `post` scripts that its package manager runs around it. */
export async function planScript(
  called: string,
  { file, scripts }: PackageScripts,
  context: ClassifyContext,
  depth: number,
): Promise<ScriptChanges & { kept: ClassifiedStep[] }> {
  const named = roleOfTarget(called);
  const inner = { ...context, cwd: path.dirname(file) };
  const own: ScriptChanges = { scriptEdits: [], droppedInside: [], indirectCalls: [] };
  const allKept: ClassifiedStep[] = [];
  for (const name of [`pre${called}`, called, `post${called}`]) {
    const text = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
    if (text === undefined) continue;
    const { steps, complete } = await classifyLine(text, inner, depth + 1);
    const isAfterwards = name === `post${called}` && named !== 'build' && !steps.some(runsTests);
    const keptAround = isAfterwards ? [] : keptInScript(steps, named === 'suite' || named === 'build');
    const allowed = name === called ? keptInMainScript(steps, named) : keptAround;
    const kept = context.onlyPlainBuilds ? plainBuildSteps(allowed, name === called) : allowed;
    allKept.push(...kept);

    const dropped = steps.filter((step) => !kept.includes(step));
    const isHarmless = (step: ShellStep): boolean =>
      dropped.some((each) => each === step && ['cd', 'setup', 'filter', 'assertion'].includes(each.role));
    const isEdited = dropped.length > 0 || kept.some((step) => isRespelled(step, text));
    const shorter =
      isEdited && (complete || kept.length === 0) ? keepSteps(text, steps, kept, isHarmless) : undefined;
    const outward = dropped.find(({ role }) => role === 'outward');
    if (shorter !== undefined)
      own.droppedInside.push(
        ...dropped.flatMap(({ argv, command }) => (onlyReads(argv) ? [] : textOf(command))),
      );
    else if (outward)
      own.obstacle = `The script "${name}" also runs "${textOf(outward.command)}", and that step can't be taken out of it. Run the tests by a command of their own.`;
    own.outwardSteps = [...(own.outwardSteps ?? []), ...dropped.filter(({ role }) => role === 'outward')];
    const edited = keepingProbes(shorter ?? text, packageScriptShell(context.env));
    if (edited !== text) own.scriptEdits.push({ file, name, text: edited });
  }
  const all = [own, ...allKept];
  return {
    kept: allKept,
    innerSteps: allKept.flatMap((step) => [step, ...(step.innerSteps ?? [])]),
    outwardSteps: all.flatMap(({ outwardSteps = [] }) => outwardSteps),
    scriptEdits: all.flatMap(({ scriptEdits }) => scriptEdits),
    droppedInside: all.flatMap(({ droppedInside }) => droppedInside),
    indirectCalls: all.flatMap(({ indirectCalls }) => indirectCalls),
    obstacle: all.find(({ obstacle }) => obstacle)?.obstacle,
  };
}

async function classifyScriptCall(
  step: ShellStep,
  call: ScriptCall,
  manifest: PackageScripts,
  context: ClassifyContext,
  depth: number,
): Promise<ClassifiedStep> {
  const named = roleOfTarget(call.name);
  const { kept, ...changes } = await planScript(call.name, manifest, context, depth);
  const result = {
    ...step,
    ...changes,
    role: named,
    invocations: kept.flatMap((each) => each.invocations),
    hasOtherSteps: !onlyStartsRunners(kept),
  };
  if (kept.some((each) => each.role === 'runner'))
    return withRepeatableArguments({ ...result, role: 'runner' }, call, context);
  if (named !== 'other' || !kept.some(runsTests))
    return { ...result, isUnconfirmed: onlyMentionsTests(call.name) };
  return { ...result, role: 'suite', isUnconfirmed: true };
}

/** Arguments after a script's name reach its last command, so that runner says which of them may stay. */
function withRepeatableArguments(
  step: ClassifiedStep,
  call: ScriptCall,
  context: ClassifyContext,
): ClassifiedStep {
  const last = step.invocations.at(-1);
  const runner = context.runners.find((each) => each.name === last?.runner);
  const passed = step.argv.slice(call.nameIndex + 1).filter((arg) => arg !== '--');
  if (!last || !runner || passed.length === 0) return step;
  const whole = runner.repeatable?.([...last.argv, ...passed]) ?? [...last.argv, ...passed];
  const isWatching = runner.watches?.([...(last.typed ?? last.argv), ...passed], context.env);
  const argv = step.argv.filter((arg, at) => at <= call.nameIndex || arg === '--' || whole.includes(arg));
  return {
    ...step,
    command: withArgv(step, argv),
    argv,
    invocations: [...step.invocations.slice(0, -1), { ...last, argv: whole, isWatching }],
  };
}

/** Whether the command that a wrapper such as `docker exec` or `ssh` is given runs tests. It may start at any word. */
async function passesTestsOn(step: ShellStep, context: ClassifyContext): Promise<boolean> {
  const { argv } = step;
  if (/ (run|--exit-code-from)( -\S+)* ([\w-]+[_-])?tests?$/.test(argv.join(' '))) return true;
  for (let at = programIndex(argv, true) + 2; at < argv.length; at += 1) {
    const [word = '', ...rest] = argv.slice(at);
    const inner = [word, ...rest].slice(programIndex([word, ...rest]));
    const candidates = /\s/.test(word)
      ? (await classifyLine(word, context, DEEPEST_SCRIPT)).steps
      : [await classifyStep({ ...step, argv: inner }, context, DEEPEST_SCRIPT)];
    const isNamedFile = (each: ClassifiedStep): boolean => /\.\w+$/.test(scriptFile(each.argv) ?? '');
    if (candidates.some((each) => runsTests(each) || (isTestScript(each) && isNamedFile(each)))) return true;
    if (rest.length > 0 && candidates.some(({ role }) => ['outward', 'filter', 'lint'].includes(role)))
      return false;
  }
  return false;
}

async function classifyStep(
  step: ShellStep,
  context: ClassifyContext,
  depth: number,
): Promise<ClassifiedStep> {
  const opaque = (role: CommandRole): ClassifiedStep => ({
    ...step,
    role,
    invocations: [],
    scriptEdits: [],
    droppedInside: [],
    indirectCalls: [],
  });
  if (entersAnotherMachine(step)) {
    const holdsTests = await passesTestsOn(step, context);
    return holdsTests ? { ...opaque('suite'), obstacle: remoteReason(step) } : opaque('outward');
  }
  const call = scriptCallOf(step.argv, step.directory ?? context.cwd);
  if (call === undefined) return classifyProgram(step, context);
  if (call === 'own') return opaque('outward');
  const manifest = await scriptsAt(call.directory, context);
  if (
    manifest &&
    Object.hasOwn(manifest.scripts, call.name) &&
    !call.inWorkspaces &&
    depth < DEEPEST_SCRIPT
  ) {
    return classifyScriptCall(step, call, manifest, context, depth);
  }
  const isBunScript = /\.[cm]?[jt]sx?$/.test(call.name);
  const direct = classifyProgram(
    isBunScript ? step : { ...step, argv: programOfCall(step.argv, call) },
    context,
  );
  const byName = { ...opaque(roleOfTarget(call.name)), isUnconfirmed: onlyMentionsTests(call.name) };
  const found = direct.role === 'other' || call.name === 'test' ? byName : direct;
  const argv = step.argv.map((arg, at) => (at === call.nameIndex ? call.name : arg));
  return call.inWorkspaces ? { ...found, indirectCalls: [{ argv, directory: call.directory }] } : found;
}

export async function classifyLine(
  line: string,
  context: ClassifyContext,
  depth = 0,
): Promise<{ steps: ClassifiedStep[]; complete: boolean }> {
  const { steps, complete } = await stepsOf(line, context);
  return { steps: await Promise.all(steps.map((step) => classifyStep(step, context, depth))), complete };
}
