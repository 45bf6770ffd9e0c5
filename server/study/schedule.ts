import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { shortHash } from '../platform/text';
import type { Agent, SetDefinition, Study } from './definition';
import { keyOf, newPlan, type Arm, type Plan } from './records';
import { listBugs } from './sets';
import type { Bug } from './sets/set';

/** The place of one record in a study. */
export interface Slot {
  key: string;
  conditions: string;
}

/** All the work on one bug. It stays together in one job of one shard, since the attempts rest on the fix's replay. */
export interface Assignment {
  set: string;
  bug: Bug;
  setup?: string;
  fix: Slot;
  attempts: (Slot & { agent: Agent; arm: Arm })[];
}

/** Which bugs are chosen, and where a clone lies, change no result. */
function conditionsOf(set: SetDefinition, ...others: unknown[]): string {
  const settings = Object.entries(set).filter(([name]) => !/^(only|last|list|path|clones)$/.test(name));
  return shortHash(JSON.stringify([settings.filter(([, value]) => value !== undefined).sort(), ...others]));
}

export async function schedule(
  study: Study,
  scratch: string,
  signal: AbortSignal,
): Promise<{ plan: Plan; assignments: Assignment[] }> {
  const { folder, agents, arms, budget, timeout } = study;
  const assignments: Assignment[] = [];
  const notes: string[] = [];
  for (const [set, definition] of Object.entries(study.sets)) {
    const context = { folder, signal, scratch: path.join(scratch, `set-${shortHash(set)}`) };
    mkdirSync(context.scratch);
    const { bugs, note } = await listBugs(set, definition, context);
    if (note) notes.push(`${set}: ${note}`);
    for (const bug of bugs) {
      const attemptOf = (agent: Agent, arm: Arm): Assignment['attempts'][number] => ({
        key: keyOf({ set, bug: bug.id, agent: agent.name, arm }),
        conditions: conditionsOf(definition, timeout, budget, agent.command ?? agent.recorded, agent.hooks),
        agent,
        arm,
      });
      assignments.push({
        set,
        bug,
        setup: definition.setup,
        fix: { key: keyOf({ set, bug: bug.id }), conditions: conditionsOf(definition, timeout) },
        attempts: agents.flatMap((agent) => arms.map((arm) => attemptOf(agent, arm))),
      });
    }
  }
  const keys = assignments.flatMap(({ fix, attempts }) => [fix, ...attempts].map(({ key }) => key));
  const subjects = Object.entries(study.sets).map(([name, set]) =>
    'path' in set ? path.basename(path.resolve(folder, set.path)) : name,
  );
  return { plan: newPlan(keys, notes, [...new Set(subjects)]), assignments };
}
