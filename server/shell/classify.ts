import {
  programOfCall,
  scriptCallOf,
  scriptsAt,
  type PackageScripts,
  type ScriptCall,
} from './package-scripts';
import { keepingProbes } from './probe-variables';
import { roleOf, roleOfTarget, scriptFile, type CommandRole } from './roles';
import { isDirectoryChange, stepsOf, textOf, type LineContext, type ShellStep } from './steps';
import { withValues } from './words';

/** What the shell module needs to know of a test runner. */
export interface KnownRunner {
  name: string;
  /** Whether this command runs tests. `argv` starts at the program, past wrappers such as `npx` or `uv run`. */
  matches(argv: string[]): boolean;
  /** The command without what must not be repeated: watching, updating snapshots, installing, deploying. */
  repeatable?(argv: string[]): string[];
}

export interface ClassifyContext extends LineContext {
  runners: readonly KnownRunner[];
}

/** A runner's command, or a script's, wherever it stands: in the line or in a package script. */
export interface CheckInvocation {
  runner?: string;
  argv: string[];
  directory: string;
}

/** A package script with the steps that are no part of the check taken out. */
export interface ScriptEdit {
  file: string;
  name: string;
  text: string;
}

export interface ClassifiedStep extends ShellStep {
  role: CommandRole | 'runner' | 'cd';
  /** Set when the step itself is the runner's command. */
  runner?: KnownRunner;
  invocations: CheckInvocation[];
  scriptEdits: ScriptEdit[];
  /** Steps of package scripts that are left out, as typed. */
  droppedInside: string[];
}

const DEEPEST_SCRIPT = 6;

export const runsTests = (step: ClassifiedStep): boolean => step.role === 'runner' || step.role === 'suite';

export function isTestScript(step: ClassifiedStep): boolean {
  return (
    step.role === 'script' &&
    /(^|[/_.-])(tests?|specs?|repro\w*|check|verify)($|[/_.-])/.test(scriptFile(step.argv) ?? '')
  );
}

/** The step's command with `argv` in place of its program and arguments. */
export function withArgv(step: ShellStep, argv: string[]): ShellStep['command'] {
  const { words } = step.command;
  const wrappers = words.slice(0, words.length - step.argv.length);
  return { ...step.command, words: [...wrappers, ...withValues(words.slice(wrappers.length), argv)] };
}

function classifyProgram(step: ShellStep, context: ClassifyContext): ClassifiedStep {
  const plain = { scriptEdits: [], droppedInside: [] };
  const directory = step.directory ?? context.cwd;
  const runner = context.runners.find((each) => each.matches(step.argv));
  if (!runner) {
    const role = isDirectoryChange(step) ? 'cd' : roleOf(step.argv);
    return {
      ...step,
      ...plain,
      role,
      invocations: ['script', 'suite', 'other'].includes(role) ? [{ argv: step.argv, directory }] : [],
    };
  }
  const argv = runner.repeatable?.(step.argv) ?? step.argv;
  const invocations = [{ runner: runner.name, argv, directory }];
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
    return isForTests || ['cd', 'setup', 'build'].includes(step.role);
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

function joinSteps(steps: ClassifiedStep[], all: ClassifiedStep[]): string {
  const parts = steps.map((step, at) => {
    const following = steps[at + 1];
    if (!following) return textOf(step.command);
    return `${textOf(step.command)} ${all[all.indexOf(step) + 1] === following ? step.next : '&&'}`;
  });
  return parts.join(' ') || 'exit 0';
}

async function classifyScriptCall(
  step: ShellStep,
  call: ScriptCall,
  { file, scripts }: PackageScripts,
  context: ClassifyContext,
  depth: number,
): Promise<ClassifiedStep> {
  const named = roleOfTarget(call.name);
  const inner = { ...context, cwd: file.slice(0, -'/package.json'.length) };
  const result: ClassifiedStep = {
    ...step,
    role: named,
    invocations: [],
    scriptEdits: [],
    droppedInside: [],
  };
  const keptSteps: ClassifiedStep[] = [];
  for (const name of [`pre${call.name}`, call.name, `post${call.name}`]) {
    const text = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
    if (text === undefined) continue;
    const { steps, complete } = await classifyLine(text, inner, depth + 1);
    const isAfterwards = name === `post${call.name}` && named !== 'build' && !steps.some(runsTests);
    const keptAround = isAfterwards ? [] : keptInScript(steps, named === 'suite' || named === 'build');
    const kept = name === call.name ? keptInMainScript(steps, named) : keptAround;
    const isEdited =
      kept.length < steps.length ||
      kept.some((each) => !text.includes(textOf({ ...each.command, redirects: [] })));
    // Joining steps again would lose the meaning of loops and subshells.
    if (
      isEdited &&
      complete &&
      (kept.length === 0 || !/[({]\s*\w+ |\b(do|then) /.test(text.replace(/"[^"]*"|'[^']*'/g, '')))
    ) {
      result.scriptEdits.push({ file, name, text: keepingProbes(joinSteps(kept, steps)) });
      result.droppedInside.push(
        ...steps.filter((each) => !kept.includes(each)).map((each) => textOf(each.command)),
      );
    } else if (keepingProbes(text) !== text) {
      result.scriptEdits.push({ file, name, text: keepingProbes(text) });
    }
    keptSteps.push(...kept);
  }
  for (const kept of keptSteps) {
    result.invocations.push(...kept.invocations);
    result.scriptEdits.push(...kept.scriptEdits);
    result.droppedInside.push(...kept.droppedInside);
  }
  if (keptSteps.some((each) => each.role === 'runner'))
    return withRepeatableArguments({ ...result, role: 'runner' }, call, context);
  return named === 'other' && keptSteps.some(runsTests) ? { ...result, role: 'suite' } : result;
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
  const argv = step.argv.filter((arg, at) => at <= call.nameIndex || arg === '--' || whole.includes(arg));
  return {
    ...step,
    command: withArgv(step, argv),
    argv,
    invocations: [...step.invocations.slice(0, -1), { ...last, argv: whole }],
  };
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
  });
  const call = scriptCallOf(step.argv, step.directory ?? context.cwd);
  if (call === undefined) return classifyProgram(step, context);
  if (call === 'own') return opaque('outward');
  const manifest = scriptsAt(call.directory, context.root);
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
  return direct.role === 'other' || call.name === 'test' ? opaque(roleOfTarget(call.name)) : direct;
}

export async function classifyLine(
  line: string,
  context: ClassifyContext,
  depth = 0,
): Promise<{ steps: ClassifiedStep[]; complete: boolean }> {
  const { steps, complete } = await stepsOf(line, context);
  return { steps: await Promise.all(steps.map((step) => classifyStep(step, context, depth))), complete };
}
