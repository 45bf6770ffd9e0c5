import { log } from '../../platform/log';
import type { ReplayReport } from '../../protocol/replay';
import { redactLine } from '../../shell/secrets';
import type { Replay } from '../../lab/prepare';

const MOST_LINES = 100;

/** What was decided before anything runs. */
export function logReplay({ shownCheck, plan, base, snapshot, split, redact }: Replay): void {
  log('replay', `Check (${plan.kind}): ${shownCheck}`);
  for (const step of plan.dropped) log('replay', () => `Not repeated: ${redact(redactLine(step))}`);
  log('replay', `Candidate ${snapshot.commit}, base ${base.commit}. ${base.why}`);
  for (const { path, status, side, why } of split.slice(0, MOST_LINES))
    log('replay', `${path} (${status}) is on side "${side}": ${why}`);
}

/** Each verdict but the guards', which are many and all have one reason. */
export function logReport({ tests, verdict, reason }: ReplayReport): void {
  const telling = tests.filter((test) => test.verdict && test.verdict !== 'guard');
  for (const test of telling.slice(0, MOST_LINES))
    log('replay', `${test.name} is ${test.verdict}: ${test.reason}`);
  log('replay', `${verdict}: ${reason}`);
}
