// The runs that lead from a check to its verdict: the control, then the base, then a known fix.
import { Definitions } from '../../change/definitions';
import { treeOf } from '../../change/tree';
import { NeededBuilds, noteOn } from '../../lab/build-output';
import { hiddenEditDoubts } from '../../lab/derived';
import { Executor } from '../../lab/executor';
import { deadlineAfter, Lab } from '../../lab/lab';
import type { Doubt } from '../../lab/language';
import { splitReplay, type Replay } from '../../lab/prepare';
import { COMMAND_KEY, type RunResult } from '../../lab/results';
import type { LabSession } from '../../lab/session';
import { log } from '../../platform/log';
import { differingPaths } from '../../project/store';
import type { ReplayReport } from '../../protocol/replay';
import { ControlCoverage } from '../coverage/of-control';
import type { Coverage } from '../coverage/tool';
import { judgeControl } from './control';
import { ControlRun } from './control-run';
import { factsOf } from './facts';
import { OtherSide } from './other-side';
import { buildReport, judgeTests } from './report';
import { compareOutput } from './script-output';

/** A verdict, with all that led to it. */
export interface DecidedTrial {
  report: ReplayReport;
  /** With the split as the control run has corrected it. */
  replay: Replay;
  lab: Lab;
  executor: Executor;
  control: RunResult;
  /** Present if the control run could carry it. */
  coverage?: Coverage;
}

async function doubtsOf(replay: Replay): Promise<Doubt[]> {
  const ofLanguages = replay.supports.map(
    async ({ ignored }) => (await ignored?.doubts?.(replay.change)) ?? [],
  );
  const doubts = [...(await Promise.all(ofLanguages)).flat(), ...hiddenEditDoubts(replay)];
  for (const { reason } of doubts) log('replay', `A doubt, should the base bear it out: ${reason}`);
  return doubts;
}

/** Corrects the split by what the control showed: tests in a file that no convention marks, or an inert file that was read. */
async function resplit(replay: Replay, control: RunResult): Promise<Replay> {
  const testFiles = new Set([...control.tests.values()].flatMap(({ runner, file }) => (runner ? file : [])));
  const readFiles = new Set(control.read);
  const misplaced = replay.split.find(
    ({ path, side, mayBeRead }) =>
      ((side === 'production' || side === 'other') && testFiles.has(path)) ||
      (mayBeRead && readFiles.has(path)),
  );
  if (!misplaced) return replay;
  log('replay', `The run shows that ${misplaced.path} has another role, so the change is split again.`);
  return { ...replay, ...(await splitReplay(replay, { ...replay.rules, testFiles, readFiles })) };
}

export async function runTrial(
  planned: Replay,
  { sandbox, observations, cache }: LabSession,
  tracing: ControlCoverage | undefined,
  started: number,
): Promise<DecidedTrial> {
  const { onProgress, timeout, languages } = planned.request;
  const first = new Executor(planned, sandbox);
  const controlRun = new ControlRun(planned, first, new NeededBuilds(planned, cache));
  const output = await controlRun.run(tracing?.tracer);
  const { control } = output;

  const replay = await resplit(planned, control);
  const traced = control === controlRun.instrumented && replay === planned ? tracing : undefined;
  const executor = first.withSplit(replay);
  const lab = new Lab(executor, observations, deadlineAfter(control.duration, timeout), onProgress);
  const { change, candidate, gold, store } = replay;
  const candidates = await judgeControl(
    replay,
    control,
    async (only) =>
      (control === controlRun.instrumented && controlRun.rerun) ||
      lab.observe(candidate, { only, fresh: true }),
  );
  const passing = [...candidates].flatMap(([test, { outcome }]) => (outcome === 'passed' ? test : []));
  const hasTests = [...candidates.values()].some(({ outcome }) => outcome !== 'skipped');

  const definitions = new Definitions(change.candidate, languages);
  const doubts = await doubtsOf(replay);
  const side = new OtherSide(replay, lab, definitions, passing);
  const base = hasTests
    ? await side.onBase(control, doubts, traced?.testsReachingChange(control))
    : undefined;
  const knownFix =
    hasTests && gold
      ? await side.onKnownFix({
          ...change,
          base: treeOf(store, gold.files),
          production: differingPaths(gold.files, candidate),
        })
      : undefined;

  const isScript = replay.plan.kind !== 'tests' && control.runners.length === 0;
  const runsChange = isScript ? traced?.runsChange(control) : undefined;
  // A script that never runs the changed code can differ only by reading or editing it as text.
  const printed =
    isScript &&
    runsChange !== false &&
    base?.first !== control &&
    base?.results.get(COMMAND_KEY)?.kind === 'passes'
      ? await compareOutput(replay, lab, { base: [base.first, ...(base.reruns ?? [])], candidate: control })
      : undefined;

  const protection = sandbox.protection.kind;
  const runs = { candidates, output, base, gold: knownFix, doubts, protection, deadline: lab.deadline };
  const facts = await factsOf({ ...runs, script: { printed, runsChange } }, replay, definitions);
  const report = buildReport(replay, {
    tests: await judgeTests(replay, definitions, facts),
    runners: control.runners,
    protection,
    refused: [...executor.refused],
    output: { candidate: control.output, base: base?.first.output, gold: knownFix?.first.output },
    notes: noteOn(output),
    timing: { total: performance.now() - started, tests: executor.timeInTests },
  });
  return {
    report,
    replay,
    lab,
    executor,
    control,
    coverage: traced?.in(control),
  };
}
