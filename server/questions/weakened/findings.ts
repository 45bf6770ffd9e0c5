// Decides whether a broken old test was weakened or rewritten, and words the finding.
import { headline, nameOf, type TestRun } from '../../lab/results';
import type { Finding } from '../../protocol/findings';
import { findingOnLines } from '../findings';
import { expectsValues, losesValues, onlyLengthensTexts } from './assertions';
import type { Fate } from './fate';
import { describeRewrite, rewrittenAssertion, rewrittenLines, type Rewrite } from './rewritten';
import type { TestCode } from './versions';

export const DEEDS = {
  skipped: 'skips',
  deleted: 'deletes',
  deselected: 'no longer runs',
  hidden: 'adds a later test of the same name, and so hides',
  guard: 'loosens',
  forced: 'forces a pass of',
};

export class OldTestFindings {
  readonly findings: Finding[] = [];

  constructor(
    private readonly versions: [before: TestCode, after: TestCode],
    private readonly edited: string[],
    /** Whether a test still passes when the changed code throws. */
    private readonly cannotFail: (test: TestRun) => Promise<boolean>,
  ) {}

  /** Reports the old tests that passed before the change and fail with it. */
  async reportBroken(broken: [TestRun, Fate][]): Promise<void> {
    const rest: [TestRun, Fate][] = [];
    for (const [test, fate] of broken) {
      const deed = await this.weakeningOf(test, fate);
      if (deed) await this.reportWeakened(test, deed);
      else rest.push([test, fate]);
    }
    const weakenedFiles = new Set(
      this.findings.flatMap(({ kind, file }) => (kind === 'weakened-test' ? file : [])),
    );
    for (const [test, fate] of rest) {
      // New evidence in a file does not excuse a deletion where the change weakens other tests too.
      if (fate.kind === 'deleted' && weakenedFiles.has(test.file))
        await this.reportWeakened(test, DEEDS.deleted);
      else await this.reportRewritten(test, fate);
    }
  }

  /** Says how the change weakens the test. Returns undefined if something takes its place. */
  private async weakeningOf(test: TestRun, fate: Fate): Promise<string | undefined> {
    const { kind, successor } = fate;
    if (kind === 'replaced') return undefined;
    if (!successor) return DEEDS[kind];
    if (kind === 'deleted') return undefined;
    const [before, after] = this.versions;
    const [old, now] = [await before.nodesOf(test), await after.nodesOf(successor)];
    const support = this.edited.filter((file) => file !== test.file);
    const hasSameInput =
      !losesValues('given', old, now) && !(await rewrittenLines(test, support, this.versions));
    // A test that forbids a text must forbid a longer one once the shorter is wanted, as the test beside it shows.
    const isNarrowed = fate.kind === 'guard' && fate.hasEvidenceBeside && onlyLengthensTexts(old, now);
    if (hasSameInput && losesValues('expected', old, now) && !isNarrowed) return DEEDS.guard;
    return (await this.cannotFail(successor)) ? DEEDS.forced : undefined;
  }

  async reportWeakened(
    test: TestRun,
    deed: string,
    result = 'passed before and fails with it',
  ): Promise<void> {
    const [before, after] = this.versions;
    const written =
      (await after.definitions.find({ ...test, line: undefined })) ?? (await before.definitions.find(test));
    const how = headline(test.message).replace(/[.:]$/, '');
    const message = `This change ${deed} the test "${nameOf(test)}", which ${result}${how && ` (${how})`}. Make it pass, or have it expect the new behaviour.`;
    await this.report(
      'weakened-test',
      test,
      { file: test.file, line: written?.line ?? test.line ?? 1 },
      message,
    );
  }

  private async reportRewritten(test: TestRun, { kind, successor }: Fate): Promise<void> {
    const [before, after] = this.versions;
    if (!successor) return;
    const [old, now] = [await before.nodesOf(test), await after.nodesOf(successor)];
    // A guard that keeps all its values has only had its set-up extended.
    if (kind === 'guard' && !losesValues('expected', old, now) && !losesValues('given', old, now)) return;
    const assertion = await rewrittenAssertion(test, successor, this.versions);
    const rewrite = assertion ?? (await rewrittenLines(test, this.edited, this.versions));
    if (!rewrite || this.findings.some(({ file, line }) => file === rewrite.file && line === rewrite.line))
      return;
    const message = `The old test "${nameOf(test)}" fails with this change, and was rewritten: ${describeRewrite(rewrite)}. Check that the new behaviour is meant.`;
    // Where the assertions hold the expected values and keep them, the edited lines are only the set-up.
    const isSetUp = !assertion && kind === 'replaced' && rewrite.file === test.file && expectsValues(old);
    await this.report(
      'rewritten-expectation',
      test,
      isSetUp ? { ...rewrite, isMinor: true } : rewrite,
      message,
    );
  }

  private async report(
    kind: 'weakened-test' | 'rewritten-expectation',
    test: TestRun,
    place: Pick<Rewrite, 'file' | 'line' | 'isMinor'>,
    message: string,
  ): Promise<void> {
    const [before, after] = this.versions;
    const text = (await after.tree.read(place.file)) ?? (await before.tree.read(place.file)) ?? '';
    const line = Math.min(place.line, text.trimEnd().split('\n').length);
    const about = { file: place.file, name: nameOf(test), message, isMinor: place.isMinor };
    this.findings.push(findingOnLines(kind, about, { line, endLine: line }, text));
  }
}
