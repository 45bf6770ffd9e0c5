import type { Definitions } from '../../change/definitions';
import type { OutputDecision } from '../../lab/build-output';
import type { Contrast, Contrasts } from '../../lab/contrast/comparison';
import type { Doubt, ReplayLanguage } from '../../lab/language';
import { observe } from '../../lab/observe';
import type { Replay } from '../../lab/prepare';
import { COMMAND_KEY, headline, lastLines, type RunResult, type TestRun } from '../../lab/results';
import type { Protection } from '../../protocol/replay';
import { candidateDoubt, wholeCommand, type CandidateResults } from './control';
import { interpret } from './interpret';
import type { TestFacts } from './judge';

/** A run on another state than the candidate, and what came of its reruns. */
export interface SideRuns {
  /** The later runs of chosen tests on this side. Of a script, each is a whole run. */
  reruns?: RunResult[];
  first: RunResult;
  results: Contrasts;
}

export interface Runs {
  candidates: CandidateResults;
  output: OutputDecision;
  base?: SideRuns;
  gold?: SideRuns;
  script: Pick<TestFacts, 'printed' | 'runsChange'>;
  doubts: Doubt[];
  protection: Protection;
  /** After which a run on the base counted as hung. */
  deadline: number;
}

const TIGHT_DEADLINE =
  'the time limit is too close to what the check needs anyway. Allow more with --timeout.';

/** Why a pass on the base, and why a failure there, can't be trusted. */
function doubtsAbout(
  base: RunResult,
  doubts: Doubt[],
  { change, borrowed }: Replay,
): TestFacts['baseDoubts'] {
  const applying = doubts.filter(
    ({ files }) => files.length === 0 || files.some((file) => base.read.includes(file)),
  );
  const leaked = base.leaks.find((file) => change.production.includes(file) || borrowed.outputs.has(file));
  const leak =
    leaked &&
    `it loaded ${leaked} from your working tree, where the fix is. Make the path that leads there relative, and replay.`;
  return {
    pass: leak ?? (change.production.length > 0 ? base.doubt : undefined) ?? applying[0]?.reason,
    failure: applying.find(({ spoils }) => spoils === 'all')?.reason,
  };
}

/** The base's command fails although no test does, as with an unhandled rejection. A coverage threshold is no such case. */
function failureOutsideTests({ first, results }: SideRuns): Contrast | undefined {
  const allPass =
    first.loadErrors.length === 0 &&
    [...first.tests.values()].every(({ key, outcome }) => outcome !== 'failed' && key !== COMMAND_KEY) &&
    [...results.values()].every(({ kind }) => kind === 'passes');
  if (first.exitCode === 0 || !allPass || /coverage/i.test(lastLines(first.output, 15))) return undefined;
  const message = lastLines(first.output, 40);
  const how = first.timedOut ? 'does not end' : `fails (${headline(message)})`;
  return {
    kind: 'unfair',
    outcome: 'failed',
    message,
    why: `every test passes there, yet the command ${how}. Make a test assert that`,
  };
}

/** Gathers, for each test, all that its verdict depends on. */
export async function factsOf(
  runs: Runs,
  replay: Replay,
  definitions: Definitions<ReplayLanguage>,
): Promise<Map<TestRun, TestFacts>> {
  const { candidates, output, base, gold } = runs;
  const { control } = output;
  const doubts = base ? doubtsAbout(base.first, runs.doubts, replay) : {};
  const baseDoubts = { ...doubts, pass: doubts.pass ?? output.doubt };
  const hangDoubts =
    control.duration * 3 <= runs.deadline ? baseDoubts : { ...baseDoubts, failure: TIGHT_DEADLINE };
  const sandboxDoubt = candidateDoubt(replay, control, runs.protection);
  // A test that fails on the candidate is not rerun on the base; one look says whether it is a regression.
  const firstLook = base && base.first !== control ? observe([...candidates.keys()], base.first) : undefined;

  // A test may skip itself when it finds no service. That matters if the change wrote it, or if nothing else ran.
  const ranAny = [...candidates.values()].some(({ outcome }) => outcome !== 'skipped');
  const mayLackService = ({ file }: TestRun): boolean =>
    control.refused.length > 0 && (!ranAny || replay.split.some(({ path }) => path === file));

  const facts = new Map<TestRun, TestFacts>();
  for (const [test, candidate] of candidates) {
    const look = ['passed', 'skipped'].includes(candidate.outcome) ? undefined : firstLook?.get(test.key);
    const settled = candidate.outcome === 'passed' ? base?.results.get(test.key) : undefined;
    const result = look ? await interpret(test, look, { change: replay.change, definitions }) : settled;
    facts.set(test, {
      ...runs.script,
      candidate,
      base: result,
      gold: gold?.results.get(test.key),
      candidateDoubt: candidate.outcome !== 'skipped' || mayLackService(test) ? sandboxDoubt : undefined,
      baseDoubts: result?.outcome === 'hung' ? hangDoubts : baseDoubts,
    });
  }
  const outside = base && control.exitCode === 0 ? failureOutsideTests(base) : undefined;
  if (outside)
    facts.set(wholeCommand(replay, control), { candidate: { outcome: 'passed' }, base: outside, baseDoubts });
  return facts;
}
