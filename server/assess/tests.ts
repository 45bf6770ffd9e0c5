// The verdict that stands for each test.
import type { AccountTest, ChangedTest, Reason } from '../protocol/account';
import type { TestVerdict } from '../protocol/replay';
import { backingOf, failsWithoutChange, VERDICTS } from '../protocol/verdicts';
import { isJudged, replayedAtBase, testId, type CheckOfCode, type Facts } from './facts';
import type { OpenFailure } from './failures';

/**
 * The newest verdict stands, so evidence can be withdrawn. A replay that could not judge a test takes nothing away, and
 * one that repeats a verdict without examining the test keeps what an earlier examination found.
 */
function standingVerdicts(checks: CheckOfCode[]): Map<string, AccountTest> {
  const standing = new Map<string, AccountTest>();
  for (const check of replayedAtBase(checks)) {
    // `openFailures` says whether a failure still stands.
    for (const test of check.report.tests.filter(({ verdict }) => verdict !== 'failing')) {
      const id = testId(test, check);
      const known = standing.get(id);
      const saysLess = known?.verdict && (!test.verdict || (isJudged(known) && !isJudged(test)));
      const saysTheSame = known?.verdict === test.verdict;
      const wasExamined = saysTheSame && known?.backs !== undefined;
      if (!saysLess && !(wasExamined && test.backs === undefined))
        standing.set(id, {
          ...test,
          offer: test.offer ?? (saysTheSame ? known?.offer : undefined),
          checkId: check.id,
        });
    }
  }
  return standing;
}

function isWrittenAs(written: ChangedTest, { file, line, name }: TestVerdict): boolean {
  if (written.file !== file) return false;
  if (written.isPartOfName) return name.includes(written.name);
  return line !== undefined && written.line <= line && line <= written.endLine;
}

/** Marks the tests that the change adds or edits, and puts them first. Each group is sorted by verdict. */
export function changedFirst<T extends TestVerdict>(tests: T[], changed: ChangedTest[]): (T & AccountTest)[] {
  const files = new Set(changed.map(({ file }) => file));
  const rank = ({ verdict, change }: AccountTest): number =>
    (change ? 0 : VERDICTS.length + 1) + (verdict ? VERDICTS.indexOf(verdict) : VERDICTS.length);
  return tests
    .map((test) => {
      const written = files.has(test.file ?? '')
        ? changed.findLast((each) => isWrittenAs(each, test))
        : undefined;
      return { ...test, change: written?.change };
    })
    .sort((a, b) => rank(a) - rank(b));
}

/** Every test that has a result on this code, and the tests of the change that no replay has run. */
export function accountTests({ checks, changedTests }: Facts, failures: OpenFailure[]): AccountTest[] {
  const known = standingVerdicts(checks);
  for (const { check, test } of failures.toReversed())
    if (test) known.set(testId(test, check), { ...test, checkId: check.id });
  const tests = [...known.values()];
  const notRun = changedTests
    .filter((written) => !written.isPartOfName && !tests.some((test) => isWrittenAs(written, test)))
    .map(({ name, file, line }) => ({
      key: `${file}:${line}`,
      name,
      file,
      line,
      reason: 'Not replayed yet.',
    }));
  return changedFirst<AccountTest>([...tests, ...notRun], changedTests);
}

/** Gives a reason if every test that may back the change asserts only on a snapshot, or on the calls of a mock. */
export function weakEvidenceReasons(tests: AccountTest[]): Reason[] {
  const kinds = tests
    .filter((test) => test.verdict && failsWithoutChange(test.verdict) && backingOf(test) !== 'refuted')
    .map(({ assertsOnly }) => assertsOnly);
  return kinds.every((kind) => kind !== undefined)
    ? [{ kind: 'weak-evidence', assertions: [...new Set(kinds)] }]
    : [];
}
