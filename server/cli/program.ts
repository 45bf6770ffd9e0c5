// The entry of dist/program.cjs. Each part is evaluated only when it is asked for.
import { json } from 'node:stream/consumers';
import type { HookWork, Request } from '../agents/call';
import type { ReplayJob } from '../agents/hooks/replay-job';
import type { ResidentJob } from '../agents/resident/server';
import type { WarmingJob } from '../checks/warming-job';
import type { WorkerName } from '../platform/process';
import type { Repository } from '../project/repository';

/** Lets a hook do its own work. If the session's resident process is `missing`, this starts it for later hooks. */
export async function workInOwnProcess(request: Request, missing?: ResidentJob): Promise<HookWork> {
  const { startWorker } = await import('../platform/process');
  // Its working folder is the root, so that it does not keep the project's disk from being unmounted.
  if (missing) await startWorker('resident', '/', missing, {}).catch(() => undefined);
  return (await import('../agents/hooks/responder')).workFor(request);
}

export async function runCommand(args: string[]): Promise<void> {
  await (await import('./main')).main(args);
}

/** Its job is on standard input. */
export async function runWorker(name: WorkerName): Promise<void> {
  const job = await json(process.stdin);
  if (name === 'replay') await (await import('../agents/hooks/replay-job')).replayForHook(job as ReplayJob);
  else if (name === 'resident') (await import('../agents/resident/server')).stayResident(job as ResidentJob);
  else if (name === 'clean-up') await (await import('../checks/clean-up-job')).cleanUp(job as Repository);
  else await (await import('../checks/warming-job')).makeSandbox(job as WarmingJob);
}
