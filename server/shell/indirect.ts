import path from 'node:path';
import {
  planScript,
  type ClassifyContext,
  type IndirectCall,
  type ScriptChanges,
  type ScriptEdit,
} from './classify';
import { scriptsAt } from './package-scripts';
import { planRecipes, runsRecipes } from './recipes';
import { roleOfTarget } from './roles';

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
      steps.push(argv.includes(name) ? step : { ...step, droppedInside: [], obstacle: undefined });
    }
  }
  return steps;
}

/** What must change in the project's scripts and recipes before these steps run, however they reach them. */
export async function changesFor(
  steps: ScriptChanges[],
  context: ClassifyContext,
): Promise<Omit<ScriptChanges, 'indirectCalls'>> {
  const all = [...steps];
  const recipeEdits: ScriptEdit[] = [];
  const dropped: string[] = [];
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
      all.push(...(runsRecipes(call.argv) ? (recipes?.kept ?? []) : await scriptsBehind(call, context)));
    }
  }
  return {
    scriptEdits: [...all.flatMap(({ scriptEdits }) => scriptEdits), ...recipeEdits],
    droppedInside: [...new Set([...all.flatMap(({ droppedInside }) => droppedInside), ...dropped])],
    obstacle: all.find(({ obstacle }) => obstacle)?.obstacle,
  };
}
