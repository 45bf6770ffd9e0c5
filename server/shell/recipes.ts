import path from 'node:path';
import type { Piece } from '../formats/lines';
import { expanderFor, rulesIn, rulesReached, type MakeRule } from '../formats/make';
import { classifyLine, isTestScript, type ClassifiedStep, type ClassifyContext } from './classify';
import { flagValue } from './flags';
import { readProjectFile } from './package-scripts';
import { replaceSteps } from './rewrite';
import { onlyReads, roleOfTarget } from './roles';
import { stepsOf, textOf, type ShellStep } from './steps';
import { programName } from './wrappers';

const FILE_NAMES = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile', '.justfile'],
};
const OUTWARD_TARGET = /(^|[:_-])(deploy|publish|push|upload|notify)($|[:_-])/;
/** These count as outward on a typed line, where we can't see what they run. In a recipe they are its plumbing. */
const PLUMBING = /^(xargs|kill|g?make|just)$/;

const toolOf = ([program]: string[]): 'make' | 'just' | undefined =>
  (['make', 'just'] as const).find((tool) => programName(program).replace(/^g(?=make)/, '') === tool);

export const runsRecipes = (argv: string[]): boolean => toolOf(argv) !== undefined;

/** A step as typed, and what it is once the file's variables are filled in. */
interface RecipeStep {
  line: Piece;
  typed: ShellStep;
  meant: ClassifiedStep[];
}

async function stepsIn(
  rule: MakeRule,
  expand: (text: string) => string,
  context: ClassifyContext,
): Promise<RecipeStep[]> {
  const steps: RecipeStep[] = [];
  for (const line of rule.lines) {
    for (const typed of (await stepsOf(line.text, context)).steps) {
      const cwd = typed.directory ?? context.cwd;
      steps.push({
        line,
        typed,
        meant: (await classifyLine(expand(textOf(typed.command)), { ...context, cwd })).steps,
      });
    }
  }
  return steps;
}

const has = ({ meant }: RecipeStep, roles: ClassifiedStep['role'][]): boolean =>
  meant.some(({ role }) => roles.includes(role));

/** As in a package script: what reaches outward, and a script that follows the tests, which only reports. */
function droppedOf(rule: MakeRule, steps: RecipeStep[]): RecipeStep[] {
  const isOutwardTarget = (target: string): boolean =>
    OUTWARD_TARGET.test(target) && roleOfTarget(target) === 'outward';
  if (rule.targets.every(isOutwardTarget)) return steps;
  const lastRunner = steps.findLastIndex((step) => has(step, ['runner']));
  return steps.filter((step, at) => {
    const feedsCheck = step.typed.next === '|' && steps[at + 1]?.meant.some(({ role }) => role !== 'outward');
    const isOutward = step.meant.some(
      ({ role, argv }) => role === 'outward' && !onlyReads(argv) && !PLUMBING.test(programName(argv[0])),
    );
    const onlyReports =
      lastRunner >= 0 && at > lastRunner && has(step, ['script']) && !step.meant.some(isTestScript);
    return (isOutward && !feedsCheck) || onlyReports;
  });
}

export interface RecipePlan {
  /** Absolute. */
  file: string;
  /** The file without the dropped steps, if there are any. */
  text?: string;
  dropped: string[];
  /** The steps that stay, in the rules that the call reaches. */
  kept: ClassifiedStep[];
  /** The steps that are taken out. */
  lost: ClassifiedStep[];
}

/** Plans the Makefile or justfile that this command runs. Nothing when the project has none there. */
export async function planRecipes(
  argv: string[],
  directory: string,
  context: ClassifyContext,
): Promise<RecipePlan | undefined> {
  const tool = toolOf(argv) ?? 'make';
  const cwd = path.resolve(directory, flagValue(argv, /^(-C|--directory)$/) ?? '');
  const named = flagValue(argv, /^(-f|--file|--makefile|--justfile)$/);
  for (const file of (named ? [named] : FILE_NAMES[tool]).map((name) => path.resolve(cwd, name))) {
    const text = await readProjectFile(file, context);
    if (text === undefined) continue;
    const expand = expanderFor(text);
    const rules = rulesIn(text, tool);
    const goals = argv.slice(1).filter((arg) => rules.some(({ targets }) => targets.includes(arg)));
    const steps: RecipeStep[] = [];
    const dropped = new Set<RecipeStep>();
    for (const rule of rulesReached(rules, goals)) {
      const own = await stepsIn(rule, expand, { ...context, cwd });
      steps.push(...own);
      for (const step of droppedOf(rule, own)) dropped.add(step);
    }
    return {
      file,
      text: dropped.size > 0 ? without(text, steps, dropped) : undefined,
      dropped: [...dropped].map(({ typed }) => textOf(typed.command)),
      kept: steps.flatMap((step) => (dropped.has(step) ? [] : step.meant)),
      lost: [...dropped].flatMap(({ meant }) => meant),
    };
  }
  return undefined;
}

function without(text: string, steps: RecipeStep[], dropped: Set<RecipeStep>): string {
  const lines = [...new Set([...dropped].map(({ line }) => line))].sort((a, b) => b.start - a.start);
  return lines.reduce((edited, line) => {
    const own = steps.filter((step) => step.line === line);
    const gone = new Map(own.filter((step) => dropped.has(step)).map(({ typed }) => [typed, undefined]));
    const shorter =
      replaceSteps(
        line.text,
        own.map(({ typed }) => typed),
        gone,
      ) ?? 'false';
    // Make starts a plain command without a shell, and `true` is a program as well.
    return (
      edited.slice(0, line.start) +
      shorter.replace(/^cd \.$/, 'true') +
      edited.slice(line.start + line.text.length)
    );
  }, text);
}
