import { codeOf, UserError } from '../../platform/errors';
import type { Release } from '../../platform/lock';
import { log } from '../../platform/log';
import { GitFailure } from '../../project/git';
import { trimObjects } from '../../project/retention';
import type { ReplayReport } from '../../protocol/replay';
import { backsChange, testBacksChange } from '../../protocol/verdicts';
import { redactLine } from '../../shell/secrets';
import { NeededBuilds } from '../../lab/build-output';
import { finishedReplay, type FollowUp } from './follow-up';
import { logReplay, logReport } from './log';
import { BaseMemory, type RecalledBase } from '../../lab/memory';
import { changedTreeReason, prepareReplay, type Replay, type ReplayRequest } from '../../lab/prepare';
import { provisionalReport } from './provisional';
import { buildReport } from './report';
import { Sandbox } from '../../lab/sandbox/sandbox';
import { ProjectCache } from '../../lab/sandbox/project-cache';
import { Executor } from '../../lab/executor';
import { lockServices } from '../../lab/services';
import { stagesOf } from '../../lab/order';
import { Trial } from './trial';

export type { FollowUp } from './follow-up';
export type { ReplayRequest } from '../../lab/prepare';

function obstacleTo({ plan, request, grants, barrier }: Replay): string | undefined {
  // A step before the check is in the snapshot if we saw the line run. Otherwise we can't know that it was run.
  const step = plan.treeChange.after ?? (request.observed ? undefined : plan.treeChange.before);
  if (step !== undefined) return changedTreeReason(step);
  if (plan.obstacle) return redactLine(plan.obstacle);
  const opensHosts = grants?.some((address) => !address.startsWith('/'));
  return opensHosts && barrier?.hasOwnNetwork && !barrier.isSupervised
    ? 'To open only the granted addresses, a replay on Linux needs Perl. Install it, and replay.'
    : undefined;
}

function inconclusive(replay: Replay, reason: string, total: number): ReplayReport {
  log('replay', `inconclusive: ${reason}`);
  return buildReport(replay, {
    tests: [],
    judgement: { verdict: 'inconclusive', reason },
    timing: { total, tests: 0 },
  });
}

async function replayOn(
  cache: ProjectCache,
  replay: Replay,
  elapsed: () => number,
  followUp: FollowUp,
): Promise<ReplayReport> {
  const { signal, observed, onProgress, onProvisional } = replay.request;
  const showProvisional = async ({ run, results }: RecalledBase): Promise<void> => {
    const report =
      onProvisional && observed?.passed && (await provisionalReport(replay, run, results, elapsed()));
    if (report) onProvisional(report);
  };
  let sandbox: Sandbox | undefined;
  let releaseServices: Release | undefined;
  try {
    const memory = new BaseMemory(replay, cache);
    const recalled = await memory.recall();
    if (recalled && !recalled.outdated) await showProvisional(recalled);

    sandbox = await Sandbox.open({ ...replay, signal }, cache, () =>
      onProgress?.('Waiting for another replay of this project'),
    );
    if (replay.grants?.length || replay.opensLoopback || !replay.barrier?.hasOwnNetwork)
      releaseServices = await lockServices(replay.request.repository, signal, () =>
        onProgress?.('Waiting for a replay in another work tree, which may use the same services'),
      );
    if (sandbox.isCold) onProgress?.('Copying the project into its sandbox');
    const trial = new Trial(
      replay,
      new Executor(replay, sandbox),
      memory,
      new NeededBuilds(replay, cache),
      elapsed,
    );
    log('replay', `Protection: ${sandbox.protection.kind}, with ${replay.barrier?.name ?? 'no barrier'}`);
    const report = await trial.decide(recalled, showProvisional);
    logReport(report);
    return await followUp(report, finishedReplay(trial));
  } catch (error) {
    if (signal?.aborted) throw error;
    if (codeOf(error) === 'ENOSPC') {
      return inconclusive(
        replay,
        'The disk that holds the cache folder is full. Free some space, or clear the sandboxes, and replay.',
        elapsed(),
      );
    }
    if (sandbox && (codeOf(error) === 'ENOENT' || error instanceof UserError) && !sandbox.isIntact) {
      return inconclusive(
        replay,
        'The sandbox was removed from the cache folder during the replay. Replay again.',
        elapsed(),
      );
    }
    if (error instanceof GitFailure) return inconclusive(replay, error.message, elapsed());
    throw cache.explain(error);
  } finally {
    await sandbox?.close().catch(() => undefined);
    releaseServices?.();
    trimObjects(replay.store.repository.stateDir);
  }
}

/** The report of the first stage in which a test backs the change. */
async function inStages(
  cache: ProjectCache,
  replay: Replay,
  elapsed: () => number,
  followUp: FollowUp,
): Promise<ReplayReport | undefined> {
  for (const stage of stagesOf(replay)) {
    log('replay', `First these test files alone: ${stage.files.join(', ')}`);
    const report = await replayOn(cache, { ...replay, stage }, elapsed, (decided, trial) =>
      backsChange(decided.verdict) ? followUp(decided, trial) : Promise.resolve(decided),
    );
    if (!backsChange(report.verdict)) continue;
    if (report.tests.some(testBacksChange)) return report;
    replay.request.onProvisional?.({ ...report, provisional: true });
  }
  return undefined;
}

/** Tests that fail on both sides and might pass on a path with no hidden folder in it. */
function possiblyHiddenFailures({ supports }: Replay, { runners, tests }: ReplayReport): string[] {
  const mindsHiddenFolders = supports.some(
    (language) =>
      language.runtime?.shunsHiddenFolders && language.runners.some(({ name }) => runners.includes(name)),
  );
  if (!mindsHiddenFolders) return [];
  return tests
    .filter(({ candidate, base }) => candidate?.outcome === 'failed' && base?.outcome !== 'passed')
    .map(({ key }) => key);
}

/** Replays a check on the pre-fix code. Wrong input throws a `UserError`; whatever else goes wrong is a verdict. */
export async function replayCheck(
  request: ReplayRequest,
  followUp: FollowUp = (report) => Promise.resolve(report),
): Promise<ReplayReport> {
  const started = performance.now();
  const elapsed = (): number => performance.now() - started;
  const replay = await prepareReplay(request);
  logReplay(replay);
  const obstacle = obstacleTo(replay);
  if (obstacle) return inconclusive(replay, obstacle, elapsed());

  const { root } = request.repository;
  const usual = ProjectCache.of(root, replay.env);
  const known = usual.read<{ needed: boolean; failAnywhere: string[] }>('visible-path', 1);
  const preferred = known?.needed ? ProjectCache.visible(root, replay.env) : undefined;
  const settled = await inStages(preferred ?? usual, replay, elapsed, followUp);
  if (settled) return settled;
  if (preferred) return replayOn(preferred, replay, elapsed, followUp);

  let visible: ProjectCache | undefined;
  const first = await replayOn(usual, replay, elapsed, (report, trial) => {
    visible = possiblyHiddenFailures(replay, report).some((key) => !known?.failAnywhere.includes(key))
      ? ProjectCache.visible(root, replay.env)
      : undefined;
    return visible ? Promise.resolve(report) : followUp(report, trial);
  });
  if (!visible) return first;
  log('replay', 'Tests failed on both sides, so a path with no hidden folder is tried.');
  const second = await replayOn(visible, replay, elapsed, followUp);
  const failAnywhere = possiblyHiddenFailures(replay, second);
  const needed =
    second.tests.length > 0 && failAnywhere.length < possiblyHiddenFailures(replay, first).length;
  usual.write('visible-path', 1, { needed, failAnywhere });
  if (!needed) visible.clear();
  return second;
}
