import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { UserError } from '../../platform/errors';
import { PRIVATE_INDEX } from '../../project/store';
import { readJsonLines, type SetOfType } from '../definition';
import type { Bug, BugList, SetContext } from './set';
import { Source } from './source';

const instanceSchema = z.object({
  instance_id: z.string(),
  repo: z.string(),
  base_commit: z.string(),
  patch: z.string(),
  test_patch: z.string(),
  problem_statement: z.string(),
  test_command: z.optional(z.string()),
});

type Instance = z.infer<typeof instanceSchema>;

function cloneOf(repo: string, clones: string): string {
  const names = [repo.replace('/', '__'), repo, path.posix.basename(repo)];
  const clone = names
    .map((name) => path.join(clones, name))
    .find((each) => existsSync(path.join(each, '.git')));
  if (clone) return clone;
  throw new UserError(`${clones} has no clone of ${repo}. Clone it there as ${names[0]}.`);
}

function patchedTree({ store }: Source, base: string, patches: string[]): Promise<string> {
  return store.withIndex(async (index) => {
    const git = (args: string[], input?: string): Promise<string> =>
      store.git([...PRIVATE_INDEX, ...args], { env: { GIT_INDEX_FILE: index }, input });
    await git(['read-tree', base]);
    for (const patch of patches.filter((each) => each.trim()))
      await git(['apply', '--cached', '--whitespace=nowarn'], patch.endsWith('\n') ? patch : `${patch}\n`);
    return git(['write-tree']);
  });
}

function bugOf(instance: Instance, source: Source, test: string | undefined): Bug {
  return {
    id: instance.instance_id,
    title: instance.problem_statement.trim().split(/\r?\n/, 1)[0],
    task: instance.problem_statement,
    test: instance.test_command ?? test,
    config: source.config,
    source,
    async write(state, folder) {
      const base = await source.store.resolve(instance.base_commit);
      if (!base)
        throw new UserError(`${instance.base_commit} is not in the clone of ${instance.repo}. Fetch it.`);
      const patches = [instance.patch, instance.test_patch];
      await source.write(state === 'fixed' ? await patchedTree(source, base, patches) : base, folder);
    },
  };
}

export async function sweBenchBugs(set: SetOfType<'swe-bench'>, context: SetContext): Promise<BugList> {
  const sources = new Map<string, Source>();
  const bugs: Bug[] = [];
  for (const instance of readJsonLines(path.resolve(context.folder, set.path), instanceSchema)) {
    // A repository that no chosen bug comes from needs no clone.
    if (set.only && !set.only.includes(instance.instance_id)) continue;
    const clone = cloneOf(instance.repo, path.resolve(context.folder, set.clones));
    const source = sources.get(clone) ?? (await Source.open(clone, context.scratch));
    sources.set(clone, source);
    bugs.push(bugOf(instance, source, set.test));
  }
  return { bugs };
}
