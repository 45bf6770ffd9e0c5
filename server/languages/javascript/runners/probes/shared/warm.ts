// A probe's side of a runner that stays for further runs. `RerunRequest` has the protocol.
import { channel } from 'diagnostics_channel';
import fs from 'fs';
import path from 'path';
import type { RerunRequest } from '../../../../../lab/runners/events';
import { SCRATCH_VARIABLE } from './events';

// Taken now, since tests mock these.
const { existsSync, readFileSync, writeFileSync } = fs;
const { now } = Date;

const POLL_INTERVAL = 5;
const LONGEST_IDLE = 60_000;
const folder = path.join(process.env[SCRATCH_VARIABLE] ?? '', 'warm');
let runs = 0;

/** Other probes hear of each further run here. */
export const reruns = channel('probative:rerun');

export const mayStayWarm = (): boolean => existsSync(folder);

/** Reports the run that has ended, and gives the files changed for the next, if any is to come. It blocks meanwhile. */
export function awaitRerun(exitCode: number): string[] | undefined {
  const [ended, next] = [path.join(folder, `${runs}.ended`), path.join(folder, `${runs}.next`)];
  runs += 1;
  writeFileSync(ended, String(exitCode));
  const never = new Int32Array(new SharedArrayBuffer(4));
  for (const end = now() + LONGEST_IDLE; now() < end; Atomics.wait(never, 0, 0, POLL_INTERVAL)) {
    if (!existsSync(next)) continue;
    const { changed } = JSON.parse(readFileSync(next, 'utf8')) as RerunRequest;
    if (changed) reruns.publish(changed);
    return changed;
  }
  return undefined;
}
