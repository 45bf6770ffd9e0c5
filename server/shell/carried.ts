// In a shell that lasts, what one line sets is in force for the next. A replay repeats those steps before its check.
import { toPosix } from '../platform/paths';
import { classifyLine, type ClassifiedStep } from './classify';
import { textOf, type LineContext } from './steps';
import { sourcedFile, sourcesMissingFile, withConditionsKept } from './variable-steps';
import { quote } from './words';

/** A step of an earlier line that changed its shell's variables. */
export interface CarriedStep {
  /** For Bash. */
  text: string;
  /** Absolute. Absent when the step does the same in any folder. */
  directory?: string;
  /** The variable, if the step sets or unsets just one. */
  name?: string;
  /** It is `NAME=value` without `export`, which programs usually don't see. */
  isLocal?: boolean;
  /** The file that it sources is known, and must still exist. */
  needsFile?: boolean;
  /** Why it can't be repeated. */
  obstacle?: string;
}

const mentions = (text: string, name: string): boolean => new RegExp(String.raw`\$\{?${name}\b`).test(text);

function carriedStep(step: ClassifiedStep): CarriedStep {
  const { assignments, words } = step.command;
  const isListed = /^(export|unset)$/.test(words[0]?.value ?? '');
  const [only, ...others] = words.length === 0 ? assignments : isListed ? words.slice(1) : [];
  const name = others.length === 0 ? /^[A-Za-z_]\w*(?==|$)/.exec(only?.value ?? '')?.[0] : undefined;
  const text = textOf(step.command);
  const usesFolder = name === undefined || /\$\(|`|PWD/.test(text);
  return {
    text,
    directory: usesFolder ? step.directory : undefined,
    // `export NAME` alone keeps the value that the variable has.
    name: words[0]?.value === 'export' && only?.value === name ? undefined : name,
    isLocal: words.length === 0 || undefined,
    needsFile: sourcedFile(step) !== undefined || undefined,
    obstacle: step.obstacle,
  };
}

/** `earlier` with `step` added, and without the settings that it makes pointless. */
function withStep(earlier: CarriedStep[], step: CarriedStep): CarriedStep[] {
  const { name } = step;
  const last = earlier.at(-1);
  if (last?.text === step.text && last.directory === step.directory) return earlier;
  if (name === undefined || mentions(step.text, name)) return [...earlier, step];
  const lastReader = earlier.findLastIndex((each) => each.name === undefined || mentions(each.text, name));
  const isReplaced = (each: CarriedStep, at: number): boolean =>
    each.name === name && at >= lastReader && (!step.isLocal || each.isLocal === true);
  return [...earlier.filter((each, at) => !isReplaced(each, at)), step];
}

/** The steps that are in force once this line has run after `earlier`. */
export async function carriedAfter(
  earlier: CarriedStep[],
  line: string,
  context: LineContext,
  hasFailed: boolean,
): Promise<CarriedStep[]> {
  const steps = withConditionsKept((await classifyLine(line, { ...context, runners: [] })).steps);
  // In a line that failed, the settings after its last `… &&` were not reached.
  const lastFallible = steps.findLastIndex(
    (step) => !['setup', 'cd'].includes(step.role) || sourcesMissingFile(step),
  );
  const wasReached = (at: number): boolean =>
    !hasFailed || at <= lastFallible || steps[lastFallible]?.next !== '&&';
  return steps
    .filter(
      (step, at) => step.role === 'setup' && !step.subshell && wasReached(at) && !sourcesMissingFile(step),
    )
    .filter((step) => step.command.assignments.length + step.command.words.length > 0)
    .map(carriedStep)
    .reduce(withStep, earlier);
}

/** The steps that can affect `line`. A variable that is not exported does so only through what reads it. */
export function stepsAffecting(line: string, steps: CarriedStep[], env: NodeJS.ProcessEnv): CarriedStep[] {
  const exportsAll = steps.some(({ text }) => /^set (-\w*a|-o allexport)/.test(text));
  return steps.reduceRight<CarriedStep[]>((later, step) => {
    const { name, isLocal } = step;
    const isUnseen =
      isLocal &&
      name !== undefined &&
      !exportsAll &&
      !(name in env) &&
      !mentions(line, name) &&
      !later.some(({ text }) => text.includes(name));
    return isUnseen ? later : [step, ...later];
  }, []);
}

/** Bash lines that repeat the steps, to stand before a line that starts in `cwd`. */
export function preambleOf(steps: CarriedStep[], cwd: string): string {
  const moveTo = (folder: string): string => `cd ${quote(toPosix(folder))}\n`;
  return steps
    .map(({ text, directory = cwd, needsFile }) => {
      // The planner takes `&&` to mean that the step succeeded, and so reports a file that has gone since.
      const own = `${text}${needsFile ? ' && :' : ''}\n`;
      return directory === cwd ? own : moveTo(directory) + own + moveTo(cwd);
    })
    .join('');
}
