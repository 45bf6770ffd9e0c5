// The one place that judges a change. Nothing in this folder reads a file, starts a process or words a message.
import type { AccountState, Assessment, NextStep, Outcome, Reason, TestsReason } from '../protocol/account';
import type { Finding } from '../protocol/findings';
import { applyWaivers } from '../questions/waivers';
import { answerOfTests } from './answer';
import { replayedAtBase, type Facts } from './facts';
import { openFailures } from './failures';
import { accountFindings, accountHunks } from './hunks';
import { changedParts, mockReasons, unrunReasons } from './parts';
import { otherChecksOf, testRunsOf } from './runs';
import { accountTests, weakEvidenceReasons } from './tests';

type NextKind = NextStep['kind'];

const MEANINGS: Record<TestsReason['kind'], [AccountState, Outcome, NextKind?]> = {
  failing: ['failing', 'failed', 'fix-failure'],
  'no-change': ['no-change', 'passed'],
  refactor: ['no-change', 'passed'],
  dependencies: ['no-change', 'passed'],
  'dependencies-untested': ['unchecked', 'undecided', 'run-tests'],
  untested: ['no-change', 'passed'],
  backed: ['backed', 'passed'],
  shown: ['shown', 'failed', 'keep-script'],
  replaying: ['replaying', 'undecided'],
  unexamined: ['unexamined', 'undecided', 'examine'],
  unjudged: ['undecided', 'undecided', 'remove-cause'],
  refuted: ['hollow', 'failed', 'write-test'],
  'no-evidence': ['hollow', 'failed', 'write-test'],
  'no-test-ran': ['hollow', 'failed', 'run-tests'],
  'no-command': ['unchecked', 'failed', 'write-test'],
  unchecked: ['unchecked', 'undecided', 'run-tests'],
};

const ASKS_FOR_TEST: Finding['kind'][] = ['unproven-change', 'unreached-change', 'untested-behaviour'];

/** In a refactor no test is expected to notice a hunk, and a difference that callers can see is an error. */
function inRefactor(finding: Finding): Finding[] {
  if (finding.kind !== 'untested-behaviour') return finding.kind === 'unproven-change' ? [] : [finding];
  const message = `The change is declared a refactor, but behaviour changed: ${finding.message}`;
  return finding.breaksCallers ? [{ ...finding, severity: 'error', message }] : [];
}

/** What the search for an input that tells the two versions apart has to say, if it found none. */
function searchReasons({ checks }: Facts, findings: Finding[]): Reason[] {
  const searches = replayedAtBase(checks).flatMap(({ report }) => report.examination?.search ?? []);
  if (searches.length === 0 || findings.some(({ kind }) => kind === 'untested-behaviour')) return [];
  const inputs = searches.findLast(({ agreed }) => agreed)?.agreed;
  if (inputs) return [{ kind: 'inputs-agreed', inputs }];
  return searches.every(({ isOutOfTime }) => isOutOfTime) ? [{ kind: 'search-out-of-time' }] : [];
}

export function assess(facts: Facts): Assessment {
  const {
    base,
    hasChange,
    checks,
    declarations: { refactor, untested, subjects, waivers = [], refused = [] } = {},
  } = facts;
  const failures = openFailures(checks);
  const tests = accountTests(facts, failures);
  const hunks = accountHunks(facts, tests);
  const found = accountFindings(facts, hunks).filter(
    (finding) => !(untested && ASKS_FOR_TEST.includes(finding.kind)),
  );
  const { findings, waived } = applyWaivers(refactor ? found.flatMap(inRefactor) : found, waivers);
  const blocking = findings.filter(
    ({ severity }) => severity === 'error' || (severity === 'warning' && facts.failsOnWarnings),
  );

  const { checkId, ...answer } = answerOfTests(facts, failures, tests);
  const [state, outcomeOfTests, usualNext] = MEANINGS[answer.kind];
  const hasTestsLeft = answer.kind === 'no-evidence' && answer.notRun.length > 0;
  const nextForTests = hasTestsLeft ? 'run-tests' : usualNext;
  const reasons: Reason[] = [
    ...(blocking.length > 0 ? [{ kind: 'findings', findings: blocking } as const] : []),
    answer,
    ...(answer.kind === 'backed' || answer.kind === 'refactor' ? unrunReasons(hunks) : []),
    ...mockReasons(hunks),
    ...(answer.kind === 'backed' ? weakEvidenceReasons(tests) : []),
    ...(state === 'hollow' || state === 'no-change' ? searchReasons(facts, found) : []),
    ...(facts.wasInterrupted ? [{ kind: 'interrupted' } as const] : []),
  ];
  // The runs that were left might have found evidence, or a fault. Only a failing test stands whatever they show.
  const isCutShort = facts.wasInterrupted && state !== 'failing';
  return {
    outcome: blocking.length > 0 ? 'failed' : isCutShort ? 'undecided' : outcomeOfTests,
    reasons,
    account: {
      ...{ state, base, hasChange, tests, hunks, findings, waived, waivers, refactor, refused, checkId },
      ...{ untested, subjects },
      parts: changedParts(hunks),
      testRuns: testRunsOf(facts),
      otherChecks: otherChecksOf(facts),
      next: nextForTests ?? (blocking.length > 0 ? 'fix-findings' : undefined),
      checkIds: checks.filter(({ isAtBase }) => isAtBase).map(({ id }) => id),
    },
  };
}
