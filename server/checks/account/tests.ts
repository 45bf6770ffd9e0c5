import type { AccountTest, ChangedTest } from '../../protocol/account';
import type { TestVerdict } from '../../protocol/replay';
import { testBacksChange, VERDICTS, type Verdict } from '../../protocol/verdicts';
import { identityOf, type AccountFacts, type CheckOfCode } from './facts';
import type { OpenFailure } from './failures';

/** How much a verdict says. One that says less never replaces it; between equals the newer stands. */
const WEIGHTS: Record<Verdict, number> = {
  failing: 0,
  'no-tests': 0,
  inconclusive: 1,
  guard: 3,
  evidence: 4,
  'new-api': 4,
  flaky: 4,
  misleading: 5,
  'candidate-specific': 5,
};
const PROVISIONAL_WEIGHT = 2;

function weightOf({ verdict }: TestVerdict, { report }: CheckOfCode): number {
  if (!verdict) return 0;
  return report?.provisional ? Math.min(PROVISIONAL_WEIGHT, WEIGHTS[verdict]) : WEIGHTS[verdict];
}

/** The verdict that stands for each test, of all that the checks at this base gave it. */
function standingVerdicts(checks: CheckOfCode[]): Map<string, AccountTest> {
  const best = new Map<string, { test: AccountTest; weight: number; isExamined: boolean }>();
  for (const check of checks.toSorted((a, b) => (b.reportedAt ?? 0) - (a.reportedAt ?? 0))) {
    const { report } = check;
    if (!report || !check.isAtBase) continue;
    const isExamined = report.examination !== undefined;
    // Whether a failure still stands is for `openFailures` to say.
    for (const test of report.tests.filter(({ verdict }) => verdict !== 'failing')) {
      const [identity, weight] = [identityOf(test, check), weightOf(test, check)];
      const known = best.get(identity);
      const addsExamination = known?.test.verdict === test.verdict && isExamined && !known?.isExamined;
      if (known && known.weight >= weight && !addsExamination) continue;
      const backs = test.verdict === 'new-api' && report.examination?.newCodeUnnoticed ? false : test.backs;
      const provisional = report.provisional || undefined;
      best.set(identity, { test: { ...test, backs, checkId: check.id, provisional }, weight, isExamined });
    }
  }
  return new Map([...best].map(([identity, { test }]) => [identity, test]));
}

function holds(written: ChangedTest, { file, line, name }: TestVerdict): boolean {
  if (written.file !== file) return false;
  if (written.isPartOfName) return name.includes(written.name);
  return line !== undefined && written.line <= line && line <= written.endLine;
}

/** Marks those that the change adds or edits and puts them first; within each part, by what their verdict says. */
export function changedFirst<T extends TestVerdict>(tests: T[], changed: ChangedTest[]): (T & AccountTest)[] {
  const files = new Set(changed.map(({ file }) => file));
  const rank = ({ verdict, change }: AccountTest): number =>
    (change ? 0 : VERDICTS.length + 1) + (verdict ? VERDICTS.indexOf(verdict) : VERDICTS.length);
  return tests
    .map((test) => {
      const written = files.has(test.file ?? '') ? changed.findLast((each) => holds(each, test)) : undefined;
      return { ...test, change: written?.change };
    })
    .sort((a, b) => rank(a) - rank(b));
}

/** Every test that is known on this code, and those of the change that no replay has run. */
export function accountTests({ checks, changedTests }: AccountFacts, failures: OpenFailure[]): AccountTest[] {
  const known = standingVerdicts(checks);
  for (const { check, test } of failures.toReversed())
    if (test) known.set(identityOf(test, check), { ...test, checkId: check.id });
  const tests = [...known.values()];
  const notRun = changedTests
    .filter((written) => !written.isPartOfName && !tests.some((test) => holds(written, test)))
    .map(({ name, file, line }) => ({
      key: `${file}:${line}`,
      name,
      file,
      line,
      reason: 'Not replayed yet.',
    }));
  return changedFirst<AccountTest>([...tests, ...notRun], changedTests);
}

export function isBacking(test: AccountTest): boolean {
  return testBacksChange(test) && !test.provisional;
}
