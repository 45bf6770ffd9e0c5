import path from 'node:path';
import { statsOf } from '../platform/files';
import {
  classifyLine,
  planScript,
  runsTests,
  type ClassifiedStep,
  type ClassifyContext,
  type IndirectCall,
  type ScriptChanges,
  type ScriptEdit,
} from './classify';
import { readProjectFile, scriptsAt } from './package-scripts';
import { planRecipes, runsRecipes } from './recipes';
import { entersAnotherMachine, remoteReason } from './remote';
import { roleOfTarget, scriptFile } from './roles';

const LARGEST_SHELL_SCRIPT = 2 ** 16;

/** The scripts that a workspace flag, a task runner or a shell script may start: any for tests or builds, in any package. */
async function scriptsBehind({ argv }: IndirectCall, context: ClassifyContext): Promise<ScriptChanges[]> {
  const steps: ScriptChanges[] = [];
  for (const file of (await context.project?.manifests()) ?? []) {
    const manifest = await scriptsAt(path.dirname(file), context);
    const names = Object.keys(manifest?.scripts ?? {});
    for (const name of names) {
      const isLifecycle = names.some((other) => name === `pre${other}` || name === `post${other}`);
      const mayRun = argv.includes(name) || ['suite', 'build'].includes(roleOfTarget(name));
      if (!manifest || isLifecycle || !mayRun) continue;
      const step = await planScript(name, manifest, context, 1);
      // Only what the command names is worth a note.
      steps.push(
        argv.includes(name)
          ? step
          : { ...step, droppedInside: [], innerSteps: [], outwardSteps: [], obstacle: undefined },
      );
    }
  }
  return steps;
}

/** The steps of the shell script that a command runs, and of those that this script runs. */
async function stepsOfShellScript(
  step: ClassifiedStep,
  context: ClassifyContext,
  read: Set<string>,
): Promise<ClassifiedStep[]> {
  const cwd = step.directory ?? context.cwd;
  const file = path.resolve(cwd, scriptFile(step.argv) ?? '');
  const size = step.role === 'script' ? statsOf(file)?.size : undefined;
  if (size === undefined || size > LARGEST_SHELL_SCRIPT || read.has(file)) return [];
  read.add(file);
  const text = (await readProjectFile(file, context)) ?? '';
  if (!/\.(ba)?sh$/.test(file) && !/^#!.*\b(ba|z|da)?sh\b/.test(text)) return [];
  const { steps } = await classifyLine(text, { ...context, cwd });
  const inner = await Promise.all(steps.map((each) => stepsOfShellScript(each, context, read)));
  return [...steps, ...steps.flatMap(({ innerSteps = [] }) => innerSteps), ...inner.flat()];
}

/** A shell script runs whole, so it can't be repeated if its tests may run in a container. */
export async function remoteObstacleInScripts(
  steps: ClassifiedStep[],
  context: ClassifyContext,
): Promise<string | undefined> {
  const read = new Set<string>();
  const inner = (await Promise.all(steps.map((step) => stepsOfShellScript(step, context, read)))).flat();
  const hasOwnTests = [...steps, ...inner].some(({ role }) => role === 'runner');
  const remote = inner.find((step) => entersAnotherMachine(step) && (runsTests(step) || !hasOwnTests));
  return remote && remoteReason(remote);
}

/** What must change in the project's scripts and recipes before these steps run, however they reach them. */
export async function changesFor(
  steps: ScriptChanges[],
  context: ClassifyContext,
): Promise<Omit<ScriptChanges, 'indirectCalls'> & { innerSteps: ClassifiedStep[] }> {
  const all = [...steps];
  const recipeEdits: ScriptEdit[] = [];
  const dropped: string[] = [];
  const inRecipes: ClassifiedStep[] = [];
  const lost: ClassifiedStep[] = [];
  const followed = new Set<string>();
  // The list grows as it is walked.
  for (const step of all) {
    for (const call of step.indirectCalls) {
      const key = JSON.stringify(runsRecipes(call.argv) ? call : call.argv);
      if (followed.has(key)) continue;
      followed.add(key);
      const earlier = async (file: string): Promise<string | undefined> =>
        recipeEdits.findLast((edit) => edit.file === file)?.text ?? context.project?.read(file);
      const edited = { ...context, project: context.project && { ...context.project, read: earlier } };
      const recipes = runsRecipes(call.argv)
        ? await planRecipes(call.argv, call.directory, edited)
        : undefined;
      if (recipes?.text !== undefined) recipeEdits.push({ file: recipes.file, text: recipes.text });
      dropped.push(...(recipes?.dropped ?? []));
      inRecipes.push(...(recipes?.kept ?? []));
      lost.push(...(recipes?.lost ?? []));
      all.push(...(runsRecipes(call.argv) ? (recipes?.kept ?? []) : await scriptsBehind(call, context)));
    }
  }
  return {
    scriptEdits: [...all.flatMap(({ scriptEdits }) => scriptEdits), ...recipeEdits],
    droppedInside: [...new Set([...all.flatMap(({ droppedInside }) => droppedInside), ...dropped])],
    innerSteps: [...inRecipes, ...all.flatMap(({ innerSteps = [] }) => innerSteps)],
    outwardSteps: [...lost, ...all.flatMap(({ outwardSteps = [] }) => outwardSteps)],
    obstacle: all.find((step) => step.obstacle)?.obstacle,
  };
}
