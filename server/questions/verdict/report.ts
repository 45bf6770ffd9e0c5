import { plainText } from '../../platform/text';
import type { ReplayReport, SideResult, TestVerdict } from '../../protocol/replay';
import type { Verdict } from '../../protocol/verdicts';
import { redactLine } from '../../shell/secrets';
import type { Definitions } from '../../change/definitions';
import type { Replay } from '../../lab/prepare';
import { clip, COMMAND_KEY, nameOf, type TestRun } from '../../lab/results';
import { LARGEST_BORROWED } from '../../lab/sandbox/borrowed';
import { changesProduction } from '../../change/split';
import { judgeCheck, judgeTest, type TestFacts } from './judge';

const LONGEST_MESSAGE = 6000;

function shown(side: SideResult | undefined): SideResult | undefined {
  return (
    side && {
      outcome: side.outcome,
      message: side.message === undefined ? undefined : clip(side.message, LONGEST_MESSAGE),
    }
  );
}

/** The tests with their verdicts and places. */
export async function judgeTests(
  replay: Replay,
  definitions: Definitions,
  facts: Map<TestRun, TestFacts>,
): Promise<TestVerdict[]> {
  const runners = new Map(
    replay.supports.flatMap(({ runners }) => runners).map((runner) => [runner.name, runner]),
  );
  const isUnplaced = (test: TestRun): boolean =>
    test.key !== COMMAND_KEY &&
    (test.line === undefined || runners.get(test.runner ?? '')?.roughLinesIn?.test(test.file) === true);
  await replay.store.read([
    ...new Set([...facts.keys()].filter(isUnplaced).map(({ file }) => replay.candidate.get(file))),
  ]);
  const tests: TestVerdict[] = [];
  for (const [test, each] of facts) {
    tests.push({
      key: replay.redact(test.key),
      name: replay.redact(plainText(nameOf(test))),
      file: test.file || undefined,
      line: (isUnplaced(test) ? (await definitions.find(test))?.line : undefined) ?? test.line,
      ...judgeTest(each),
      runsChange: each.runsChange,
      base: each.base?.kind === 'passes' && each.base.isUnreached ? undefined : shown(each.base),
      candidate: shown(each.candidate),
      gold: shown(each.gold),
    });
  }
  return tests;
}

function generalNotes({ plan, borrowed, stage }: Replay, runners: string[] | undefined): string[] {
  const notes: string[] = [];
  if (runners?.length === 0)
    notes.push('No test runner reported, so the command counts as one test, judged by its exit status.');
  if (stage)
    notes.push('Only the test files nearest the change were replayed. Ask for a replay to judge the rest.');
  if (plan.dropped.length > 0)
    notes.push(
      `Not repeated: ${plan.dropped.map((step) => clip(redactLine(step), 120).replaceAll('\n', ' ')).join('; ')}.`,
    );
  if (borrowed.tooLarge.length > 0) {
    notes.push(
      `Not copied into the sandbox, being over ${LARGEST_BORROWED / 2 ** 20} MB or 50,000 files: ${borrowed.tooLarge.join(', ')}. Name it under "link" in probative.json if tests need it.`,
    );
  }
  return notes;
}

type ReportParts = Partial<Pick<ReplayReport, 'runners' | 'output' | 'notes' | 'protection' | 'refused'>> & {
  tests: TestVerdict[];
  /** In place of the verdict that the tests give. */
  judgement?: { verdict: Verdict; reason: string };
  timing: ReplayReport['timing'];
};

export function buildReport(replay: Replay, parts: ReportParts): ReplayReport {
  const { commit, label, why } = replay.gold ?? replay.base;
  return {
    ...(parts.judgement ?? judgeCheck(parts.tests, replay.split.some(changesProduction))),
    command: redactLine(replay.request.command),
    replayed: replay.shownCheck,
    runners: parts.runners ?? [],
    protection: parts.protection,
    refused: parts.refused?.length ? parts.refused.map(replay.redact) : undefined,
    acceptsGrants: parts.refused?.length ? replay.grants !== undefined : undefined,
    isPartial: replay.stage && true,
    snapshot: replay.snapshot.commit,
    base: replay.base,
    gold: replay.gold && { commit, label, why },
    split: replay.split,
    tests: parts.tests,
    output: parts.output ?? {},
    notes: [...generalNotes(replay, parts.runners), ...(parts.notes ?? [])],
    findings: [],
    timing: { total: Math.round(parts.timing.total), tests: Math.round(parts.timing.tests) },
  };
}
