import { isPackageList, isTooling } from '../../change/files';
import type { TestDefinition } from '../../change/language';
import { surplus } from '../../change/lists';
import { nameOf, type TestRun } from '../../lab/results';
import type { ReplayReport } from '../../protocol/replay';
import { backsChange, type Verdict } from '../../protocol/verdicts';
import type { ReviewContext } from '../context';
import { asksLess, asksTheSame, dropsRow } from './edits';
import { RUNNER_SETTINGS } from './may-weaken';
import type { TestCode } from './versions';

/** What the change did to an old test that fails on it. */
export type Fate = 'skipped' | 'deleted' | 'deselected' | 'hidden' | 'loosened';

/** A test as it ran on the candidate. One that is not part of the check has no verdict. */
export interface PresentTest {
  test: TestRun;
  verdict?: Verdict;
}

export function presentTests(report: ReplayReport, replay: ReviewContext): PresentTest[] {
  const verdicts = new Map(report.tests.map(({ key, verdict }) => [key, verdict]));
  return [...replay.control.tests.values()].map((test) => ({
    test,
    verdict: verdicts.get(replay.redact(test.key)),
  }));
}

/** Tells a test that was put out of the way from one that moved with the change. */
export class FateFinder {
  constructor(
    private readonly before: TestCode,
    private readonly after: TestCode,
    /** The files of the test side that the change edits. */
    private readonly edited: string[],
    private readonly present: PresentTest[],
    private readonly oldKeys: { has(key: string): boolean },
  ) {}

  /** Nothing for an honest edit, and where it can't be told. */
  async of(old: TestRun): Promise<Fate | undefined> {
    const same = this.present.find(({ test }) => test.key === old.key);
    if (same?.test.outcome === 'skipped') return 'skipped';
    if (same && (await this.isHidden(old))) return 'hidden';
    if (same)
      return /^(guard|misleading)$/.test(same.verdict ?? '') &&
        (await this.isLoosened(old, same.test)) &&
        !(await this.hasSuccessor(old))
        ? 'loosened'
        : undefined;

    const gone = await this.goneNamesake(old);
    if (gone) return (await this.hasSuccessor(old, gone)) ? undefined : 'deleted';
    const isWritten = (await this.after.definitionNamed(old)) !== undefined;
    const isRow = isWritten && (await this.hasSiblings(old));
    if (isRow)
      return dropsRow(await this.before.nodesIn(old.file), await this.after.nodesIn(old.file)) ||
        !this.newcomers.some(({ verdict }) => verdict && backsChange(verdict))
        ? 'deleted'
        : undefined;
    if (await this.hasSuccessor(old)) return undefined;
    for (const test of this.movesOf(old))
      if (test.outcome !== 'passed' || !(await this.isLoosened(old, test))) return undefined;
    return isWritten ? 'deselected' : 'deleted';
  }

  /** Whether it fails as the change has it too, in its old place or a new one. */
  stillFails(old: TestRun): boolean {
    const same = this.present.find(({ test }) => test.key === old.key)?.test;
    return (same ? [same] : this.movesOf(old)).some(({ outcome }) => outcome !== 'passed');
  }

  /** Whether it is still written as it was, and a later test of its name runs in its place. */
  private async isHidden(old: TestRun): Promise<boolean> {
    const name = nameOf(old).replace(/\[.*/s, '');
    const namesakesIn = async (code: TestCode): Promise<string[]> => {
      const tests = (await code.testsIn(old.file)).filter((test) => nameOf(test) === name);
      return Promise.all(tests.map(async (test) => (await code.nodesIn(old.file, test))[0]?.code ?? ''));
    };
    const [earlier, later] = [await namesakesIn(this.before), await namesakesIn(this.after)];
    const runs = this.present.filter(({ test }) => test.file === old.file && nameOf(test) === nameOf(old));
    const own = earlier.at(-1) ?? '';
    return runs.length === 1 && later.length > earlier.length && later.includes(own) && later.at(-1) !== own;
  }

  /** The tests that run under its title in another suite or file. */
  private movesOf(old: TestRun): TestRun[] {
    return this.newcomers
      .map(({ test }) => test)
      .filter(({ outcome, titles }) => outcome !== 'skipped' && titles.at(-1) === old.titles.at(-1));
  }

  private get newcomers(): PresentTest[] {
    return this.present.filter(
      ({ test }) => !this.oldKeys.has(test.key) || !this.before.tree.files.has(test.file),
    );
  }

  /** Tests in suites that a helper makes may share a title. Of those, the one that is no longer written under it. */
  private async goneNamesake({ file, titles }: TestRun): Promise<TestDefinition | undefined> {
    const namesakesIn = async (code: TestCode): Promise<[TestDefinition, string][]> => {
      const lines = (await code.tree.read(file))?.split('\n') ?? [];
      const named = (await code.testsIn(file)).filter((test) => test.titles.at(-1) === titles.at(-1));
      return named.map((test) => [test, lines.slice(test.line - 1, test.endLine).join()]);
    };
    const [earlier, later] = [await namesakesIn(this.before), await namesakesIn(this.after)];
    const isOneOfSeveral = later.length > 0 && later.length < earlier.length;
    return isOneOfSeveral ? surplus(earlier, later, ([, source]) => source)[0]?.[0] : undefined;
  }

  /** Whether other cases still run from the place where this test is written. */
  private async hasSiblings(old: TestRun): Promise<boolean> {
    const definition = await this.after.definitionNamed(old);
    for (const { test } of this.present.filter(
      (each) => each.test.file === old.file && each.test.outcome === 'passed',
    ))
      if ((await this.after.definitionNamed(test)) === definition) return true;
    return false;
  }

  /** A new or rewritten test that asks the same and fails on the base is the old one with its expectation moved. */
  private async hasSuccessor(old: TestRun, written?: TestDefinition): Promise<boolean> {
    const asked = await (written ? this.before.nodesIn(old.file, written) : this.before.nodesOf(old));
    const isChanged = ({ test }: PresentTest): boolean => this.edited.includes(test.file);
    for (const { test, verdict } of this.present.filter(isChanged)) {
      const mayFailOnBase = test.outcome === 'passed' && verdict !== 'guard' && verdict !== 'misleading';
      if (mayFailOnBase && test.key !== old.key && asksTheSame(asked, await this.after.nodesOf(test)))
        return true;
    }
    return false;
  }

  /** Data that only grew, as by a field that is now required, asks no less. */
  private async losesData(file: string): Promise<boolean> {
    if (isTooling(file) || RUNNER_SETTINGS.test(file) || isPackageList(file)) return false;
    const wordsIn = async ({ tree }: TestCode): Promise<string[]> =>
      (await tree.read(file))?.match(/[\p{L}\p{N}]+|\S/gu) ?? [];
    return (
      /snap|golden|expected/i.test(file) ||
      surplus(await wordsIn(this.before), await wordsIn(this.after)).length > 0
    );
  }

  private async isLoosened(old: TestRun, now: TestRun): Promise<boolean> {
    const [before, after] = [await this.before.nodesOf(old), await this.after.nodesOf(now)];
    if (asksLess(before, after)) return true;
    if (before.map(({ text }) => text).join() !== after.map(({ text }) => text).join()) return false;
    // The test reads as it did, so the edit is in a helper, a table or a data file.
    for (const file of this.edited.filter((each) => this.before.tree.files.has(each))) {
      const isLooser = (await this.before.parse(file))
        ? asksLess(await this.before.nodesOutsideTests(file), await this.after.nodesOutsideTests(file))
        : await this.losesData(file);
      if (isLooser) return true;
    }
    return false;
  }
}
