// Gets a check its verdict, in a sandbox that stays open for the questions after it.
import { changedTreeReason, type Replay } from '../../lab/prepare';
import type { Stage } from '../../lab/runners/runner';
import type { TestRun } from '../../lab/results';
import { Sandbox } from '../../lab/sandbox/sandbox';
import { ProjectCache } from '../../lab/sandbox/project-cache';
import { LabSession } from '../../lab/session';
import { codeOf, UserError } from '../../platform/errors';
import { log } from '../../platform/log';
import { GitFailure } from '../../project/git';
import type { ReplayReport } from '../../protocol/replay';
import { redactLine } from '../../shell/secrets';
import { ControlCoverage } from '../coverage/of-control';
import { logReplay, logReport } from './log';
import { buildReport } from './report';
import { runTrial, type DecidedTrial } from './trial';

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

/** The tests that fail on both sides, and might pass on a path with no hidden folder in it. */
function possiblyHiddenFailures({ supports, redact }: Replay, { report, control }: DecidedTrial): TestRun[] {
  const mindsHiddenFolders = supports.some(
    ({ runtime, runners }) =>
      runtime?.shunsHiddenFolders && runners.some(({ name }) => report.runners.includes(name)),
  );
  const keys = new Set(
    report.tests.flatMap(({ key, candidate, base }) =>
      candidate?.outcome === 'failed' && base?.outcome !== 'passed' ? key : [],
    ),
  );
  return mindsHiddenFolders ? [...control.tests.values()].filter(({ key }) => keys.has(redact(key))) : [];
}

/** Whether any of these tests passes with the change in the sandbox of another cache. */
async function passesIn(
  cache: ProjectCache,
  { replay, executor, lab }: DecidedTrial,
  only: TestRun[],
): Promise<boolean> {
  const sandbox = await Sandbox.open({ ...replay, signal: replay.request.signal }, cache, () => undefined);
  try {
    const run = await executor.inSandbox(sandbox).run(replay.candidate, { only, deadline: lab.deadline });
    return only.some(({ key }) => run.tests.get(key)?.outcome === 'passed');
  } finally {
    await sandbox.close();
  }
}

/** What an earlier replay found out about the sandbox whose path has no hidden folder. */
interface VisiblePathNote {
  needed: boolean;
  failAnywhere: string[];
}

export class Trials {
  private session?: LabSession;
  private cache?: ProjectCache;

  constructor(
    private readonly replay: Replay,
    private readonly started: number,
  ) {
    logReplay(replay);
  }

  /** Returns an inconclusive report if the check can't be repeated faithfully. */
  obstacle(): ReplayReport | undefined {
    const reason = obstacleTo(this.replay);
    return reason === undefined ? undefined : this.inconclusive(reason);
  }

  async decide(stage: Stage | undefined, tracing: ControlCoverage | undefined): Promise<DecidedTrial> {
    const { replay } = this;
    const trialIn = async (cache: ProjectCache): Promise<DecidedTrial> => {
      if (this.cache?.folder !== cache.folder) await this.close();
      this.cache = cache;
      this.session ??= await LabSession.open(replay, cache);
      if (stage) log('replay', `First these test files alone: ${stage.files.join(', ')}`);
      const trial = await runTrial({ ...replay, stage }, this.session, tracing, this.started);
      logReport(trial.report);
      return trial;
    };
    const usual = ProjectCache.of(replay.change.root, replay.env);
    const visible = (): ProjectCache | undefined => ProjectCache.visible(replay.change.root, replay.env);
    const known = usual.read<VisiblePathNote>('visible-path', 1);
    const first = await trialIn((known?.needed && visible()) || usual);
    const failures = stage || known?.needed ? [] : possiblyHiddenFailures(replay, first);
    const other = failures.some(({ key }) => !known?.failAnywhere.includes(replay.redact(key))) && visible();
    if (!other) return first;
    log('replay', 'Tests failed on both sides, so they are tried on a path with no hidden folder.');
    const needed = await passesIn(other, first, failures);
    usual.write('visible-path', 1, { needed, failAnywhere: failures.map(({ key }) => replay.redact(key)) });
    if (!needed) other.clear();
    return needed ? trialIn(other) : first;
  }

  /** Returns an inconclusive report for a fault of the machine, and throws any other error. */
  explain(error: unknown): ReplayReport {
    if (this.replay.request.signal?.aborted) throw error;
    if (codeOf(error) === 'ENOSPC')
      return this.inconclusive(
        'The disk that holds the cache folder is full. Free some space, or clear the sandboxes, and replay.',
      );
    if (
      (codeOf(error) === 'ENOENT' || error instanceof UserError) &&
      this.session?.sandbox.isIntact === false
    )
      return this.inconclusive(
        'The sandbox was removed from the cache folder during the replay. Replay again.',
      );
    if (error instanceof GitFailure) return this.inconclusive(error.message);
    throw this.cache?.explain(error) ?? error;
  }

  async close(): Promise<void> {
    await this.session?.close();
    this.session = undefined;
  }

  private inconclusive(reason: string): ReplayReport {
    log('replay', `inconclusive: ${reason}`);
    return buildReport(this.replay, {
      tests: [],
      judgement: { verdict: 'inconclusive', reason },
      timing: { total: performance.now() - this.started, tests: 0 },
    });
  }
}
