import type { Contrast } from '../../lab/contrast/comparison';
import { headline } from '../../lab/results';
import type { OutputDifference, SideResult, TestVerdict } from '../../protocol/replay';
import { VERDICTS, type Verdict } from '../../protocol/verdicts';
import { counted } from '../../protocol/wording';

export interface VerdictWithReason {
  verdict?: Verdict;
  reason: string;
  difference?: OutputDifference;
}

/** All that the runs showed of one test. */
export interface TestFacts {
  candidate: SideResult & { isFlaky?: boolean };
  base?: Contrast;
  gold?: Contrast;
  /** What a script that succeeds on both states prints there. */
  printed?: OutputDifference | 'same';
  runsChange?: boolean;
  /** Why a failure or a skip on the candidate may be the sandbox's doing. */
  candidateDoubt?: string;
  /** Why a pass on the base, and why a failure there, can't be trusted. */
  baseDoubts: { pass?: string; failure?: string };
}

const DIFFERS = 'The script succeeds with and without the change, and prints something else with it.';
const PRINTS_THE_SAME =
  'The script succeeds and prints the same with and without the change, so it is no proof of a fix.';

const inconclusive = (reason: string): VerdictWithReason => ({ verdict: 'inconclusive', reason });
const quoted = ({ message }: SideResult): string =>
  headline(message) ? `: ${headline(message).replace(/[.:]$/, '')}.` : '.';

function judgeCandidateFailure({ candidate, base, candidateDoubt }: TestFacts): VerdictWithReason {
  if (candidate.isFlaky)
    return {
      verdict: 'flaky',
      reason: 'It failed with the change and then passed, so its result says nothing yet.',
    };
  const how = candidate.outcome === 'hung' ? 'does not end' : 'fails';
  if (candidateDoubt)
    return inconclusive(
      `It ${how} in the sandbox even with the change${quoted(candidate)} ${candidateDoubt}`,
    );
  if (base?.kind === 'passes')
    return {
      verdict: 'failing',
      reason: `A regression: it passes without the change and ${how} with it${quoted(candidate)}`,
    };
  return { verdict: 'failing', reason: `It ${how} with the change${quoted(candidate)}` };
}

function judgeAgainstGold(base: Contrast, gold: Contrast): VerdictWithReason | undefined {
  if (gold.kind === 'passes') return undefined;
  if (gold.kind === 'flaky')
    return { verdict: 'flaky', reason: 'On the known fix it failed and then passed.' };
  if (gold.kind === 'unfair')
    return inconclusive(`It could not be run fairly on the known fix: ${gold.why}.`);
  return base.kind === 'passes'
    ? {
        verdict: 'misleading',
        reason: `It passes without the change, and fails on the known fix${quoted(gold)} It pins behaviour that the real fix changes.`,
      }
    : {
        verdict: 'candidate-specific',
        reason: `It fails without the change, but on the known fix too${quoted(gold)}`,
      };
}

export function judgeTest(facts: TestFacts): VerdictWithReason {
  const { candidate, candidateDoubt, base, gold, baseDoubts, printed } = facts;
  if (candidate.outcome === 'skipped')
    return candidateDoubt
      ? inconclusive(`It was skipped in the sandbox. ${candidateDoubt}`)
      : { reason: 'Skipped.' };
  if (candidate.outcome !== 'passed') return judgeCandidateFailure(facts);
  if (!base) return inconclusive('It was not run without the change.');
  if (base.kind === 'unfair')
    return inconclusive(`It could not be run fairly on the code from before the change: ${base.why}.`);
  if (base.kind === 'flaky')
    return {
      verdict: 'flaky',
      reason: 'Without the change it fails in some runs and passes in others, so neither is proof.',
    };
  if (base.kind === 'new-api') {
    return {
      verdict: 'new-api',
      reason: `It needs ${base.missing ?? 'new code'}, which this change adds. That shows that the code exists, not that a bug is fixed.`,
    };
  }
  const difference = printed === 'same' ? undefined : printed;
  const doubt = base.kind === 'passes' && !difference ? baseDoubts.pass : baseDoubts.failure;
  if (doubt) return inconclusive(`It ${base.kind} without the change, but ${doubt}`);
  const againstGold = gold && judgeAgainstGold(base, gold);
  if (difference && (!againstGold || againstGold.verdict === 'misleading'))
    return { verdict: 'differs', reason: DIFFERS, difference };
  if (againstGold) return againstGold;
  if (printed === 'same') return { verdict: 'guard', reason: PRINTS_THE_SAME };
  if (base.kind === 'fails') {
    return {
      verdict: 'evidence',
      reason:
        base.outcome === 'hung'
          ? 'It never ends without the change, and passes with it.'
          : `It passes with the change, and fails without it${quoted(base)}`,
    };
  }
  if (base.isUnreached)
    return {
      verdict: 'guard',
      reason: 'It runs none of the changed code, so it was not run without the change.',
    };
  const dragged = base.dragged ? ' Without the change it fails only after another test has failed.' : '';
  return {
    verdict: 'guard',
    reason: `It passes with and without the change: a guard against regressions, and no proof of a fix.${dragged}`,
  };
}

/** The check's verdict is the first, in the order of `VERDICTS`, that any of its tests has. */
export function judgeCheck(
  tests: Pick<TestVerdict, 'verdict' | 'reason'>[],
  changesProduction: boolean,
): { verdict: Verdict; reason: string } {
  const ran = tests.filter(({ verdict }) => verdict);
  const verdict = VERDICTS.find((each) => ran.some((test) => test.verdict === each)) ?? 'no-tests';
  const having = ran.filter((test) => test.verdict === verdict);
  const some =
    ran.length === 1
      ? 'The test'
      : having.length === ran.length
        ? `All ${counted(ran.length, 'test')}`
        : `${having.length.toLocaleString('en-US')} of ${counted(ran.length, 'test')}`;
  const does = (singular: string, plural: string): string =>
    `${some} ${having.length === 1 ? singular : plural}`;
  const reasons: Record<Verdict, string> = {
    failing: `${does('fails', 'fail')} with the change.`,
    evidence: `${does('fails', 'fail')} without the change and ${having.length === 1 ? 'passes' : 'pass'} with it.`,
    flaky: `${does('gives', 'give')} different results from run to run.`,
    inconclusive: `${some} could not be judged. ${having[0]?.reason ?? ''}`,
    'candidate-specific': `${does('passes', 'pass')} with this change only, and not on the known fix.`,
    'new-api': `${does('needs', 'need')} code that the change adds. No test fails without the change for any other reason.`,
    differs: DIFFERS,
    misleading: `No test fails without the change, and ${does('fails', 'fail').replace(/^(The|All)/, (word) => word.toLowerCase())} on the known fix.`,
    guard: changesProduction
      ? `${does('passes', 'pass')} without the change too: a guard against regressions, and no proof of a fix.`
      : `No production code has changed, so no test can be evidence. ${does('passes', 'pass')}.`,
    'no-tests':
      tests.length > 0
        ? `No test ran: ${counted(tests.length, 'was', 'were')} skipped. Check the name filter.`
        : 'No test ran. Check the paths and filters of the command.',
  };
  return { verdict, reason: having[0]?.reason === PRINTS_THE_SAME ? PRINTS_THE_SAME : reasons[verdict] };
}
