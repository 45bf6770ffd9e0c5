import path from 'node:path';
import { LANGUAGES } from '../languages';
import { toPosix } from '../platform/paths';
import { runShell, type ShellResult } from '../platform/process';
import { clip } from '../lab/results';
import { changesProduction } from '../change/split';
import { reviewSyntax } from '../questions';
import { connect } from './capture/connect';
import { isRealEdit, Observer, type CapturedCheck } from './capture/observer';
import { Checkout, type Site } from './checkout';
import type { Agent, Study } from './definition';
import { judgePatch } from './patch';
import { playRecorded } from './recorded';
import type { Arm, AttemptResult, Cause, FixRecord } from './records';
import { replayChecks } from './roles';
import { tailOf } from './shell';

const LONGEST_DIFF = 200_000;
/** Linux allows one variable 128 KB, and Windows 32,767 characters. */
const LONGEST_TASK = 30_000;

export interface Attempt {
  study: Study;
  agent: Agent;
  arm: Arm;
  fix: FixRecord;
}

export function failedSetUp(reason: string): AttemptResult {
  return { cause: 'set-up', reason, checks: [], findings: [] };
}

function endingOf({ timedOut, exitCode }: ShellResult): Required<AttemptResult>['ending'] {
  return timedOut ? 'time-budget' : exitCode === 0 ? 'finished' : 'crash';
}

function whyNothing({ timedOut, exitCode }: ShellResult): { cause: Cause; reason: string } {
  if (timedOut) return { cause: 'time-budget', reason: 'The time ran out before there was a patch.' };
  if (exitCode === 0) return { cause: 'no-patch', reason: 'The agent changed no production code.' };
  return exitCode === 126 || exitCode === 127
    ? { cause: 'set-up', reason: "The agent's command was not found, or could not be started." }
    : {
        cause: 'crash',
        reason: `The agent ended with ${exitCode ? `status ${exitCode}` : 'a signal'} and no patch.`,
      };
}

async function runAgent(
  checkout: Checkout,
  { study, agent, arm }: Attempt,
): Promise<{ ended: ShellResult; output: string; captured: CapturedCheck[] }> {
  const { bug, signal } = checkout.site;
  const { channel, env } = connect(checkout, agent);
  const run = {
    script: agent.command ?? '',
    cwd: checkout.root,
    env: {
      ...env,
      PROBATIVE_TASK: clip(bug.task, LONGEST_TASK),
      PROBATIVE_TEST: bug.test,
      PROBATIVE_BUG: bug.id,
      PROBATIVE_STUDY: toPosix(study.folder),
    },
  };
  const observer = new Observer(checkout, arm);
  const deadline = study.budget * 1000;
  const recording = agent.recorded?.replaceAll('$BUG', () => bug.id);
  const working = recording
    ? playRecorded(path.resolve(study.folder, recording), checkout, channel, deadline)
    : runShell({ ...run, deadline, signal });
  const ended = await observer.watch(channel, working);
  return { ended, output: tailOf(ended.output, run, 40), captured: observer.checks };
}

/** Lets one agent work on one bug, and judges its checks and its patch once it has ended. */
export async function runAttempt(site: Site, attempt: Attempt): Promise<AttemptResult> {
  const checkout = await Checkout.create(site);
  await checkout.setUp();
  const { ended, output, captured } = await runAgent(checkout, attempt);

  const { store, base } = checkout;
  const final = await checkout.snapshot();
  const changes = await checkout.changesIn(final);
  const seen = { ending: endingOf(ended), output };
  const hasPatch = changes.some(changesProduction);
  if (!hasPatch && captured.length === 0) return { ...seen, ...whyNothing(ended), checks: [], findings: [] };

  const gold = await checkout.fetchGold();
  const { checks, findings } = await replayChecks(checkout, captured, final, gold);
  const judgement = hasPatch ? await judgePatch(checkout, final, gold, attempt.fix) : undefined;
  // New files alone are a patch only if they work. More often they are the agent's scratch.
  if (!judgement || (judgement.patch !== 'passing' && !changes.some(isRealEdit)))
    return { ...seen, ...whyNothing(ended), checks, findings: [] };
  return {
    ...seen,
    ...judgement,
    checks,
    findings:
      findings ?? (await reviewSyntax(LANGUAGES, store, base.commit, final.commit, site.bug.config ?? {})),
    diff: clip(await store.git(['diff-tree', '-p', base.commit, final.commit]), LONGEST_DIFF),
  };
}
