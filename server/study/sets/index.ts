import { UserError } from '../../platform/errors';
import type { SetDefinition } from '../definition';
import { commandBugs } from './commands';
import { historyBugs } from './history';
import { quixBugs } from './quixbugs';
import type { BugList, SetContext } from './set';
import { sweBenchBugs } from './swe-bench';

async function allBugs(set: SetDefinition, context: SetContext): Promise<BugList> {
  switch (set.type) {
    case 'history':
      return historyBugs(set, context);
    case 'quixbugs':
      return quixBugs(set, context);
    case 'swe-bench':
      return sweBenchBugs(set, context);
    case 'commands':
      return commandBugs(set, context);
  }
}

export async function listBugs(name: string, set: SetDefinition, context: SetContext): Promise<BugList> {
  const { bugs, note } = await allBugs(set, context);
  const ids = bugs.map(({ id }) => id);
  const unknown = set.only?.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new UserError(`The set "${name}" has no bug "${unknown}".`);
  const repeated = ids.find((id, at) => ids.indexOf(id) !== at);
  if (repeated !== undefined) throw new UserError(`The set "${name}" lists the bug "${repeated}" twice.`);
  if (bugs.length === 0) {
    throw new UserError(
      set.type === 'history'
        ? `No commit of "${name}" changes both code and tests. If it is a shallow clone, run "git fetch --unshallow".`
        : `The set "${name}" lists no bug.`,
    );
  }
  return { bugs: bugs.filter(({ id }) => set.only?.includes(id) ?? true), note };
}
