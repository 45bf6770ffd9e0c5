import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentId } from '../formats/format';

const POLL_INTERVAL = 25;

/** Seconds that `init` has the agent allow for a stop hook. Cline's limit is not a setting. */
export const stopLimitOf = (agent: AgentId): number => (agent === 'cline' ? 30 : 120);

/** A registry's answer is not waited for longer, so that a hook ends inside the shortest limit, of 30 s. */
const LOOK_UP_LIMIT = 15_000;
/** The deep look gives up sooner, so that the other findings are not lost with it. */
export const DEEP_LIMIT = 10_000;

export function orNothingIfSlow<T>(lookUp: Promise<T[]>): Promise<T[]> {
  return Promise.race([lookUp, sleep(LOOK_UP_LIMIT, [], { ref: false })]);
}

export async function waitUntil(isOver: () => boolean, milliseconds: number): Promise<void> {
  const end = performance.now() + milliseconds;
  while (!isOver() && performance.now() < end) await sleep(POLL_INTERVAL);
}
