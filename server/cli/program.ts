// The entry of dist/program.cjs. Each part is evaluated only when it is asked for.
import { json } from 'node:stream/consumers';
import type { ReplayJob } from '../agents/hooks/replay-job';
import type { WarmingJob } from '../checks/warming-job';
import type { WorkerName } from '../platform/process';
import type { Repository } from '../project/repository';

export const loadResponder = (): Promise<typeof import('../agents/hooks/responder')> =>
  import('../agents/hooks/responder');

export async function runCommand(args: string[]): Promise<void> {
  await (await import('./main')).main(args);
}

/** Its job is on standard input. */
export async function runWorker(name: WorkerName): Promise<void> {
  const job = await json(process.stdin);
  if (name === 'replay') await (await import('../agents/hooks/replay-job')).replayForHook(job as ReplayJob);
  else if (name === 'clean-up') await (await import('../checks/clean-up-job')).cleanUp(job as Repository);
  else await (await import('../checks/warming-job')).makeSandbox(job as WarmingJob);
}
