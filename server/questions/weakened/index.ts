import { isTooling } from '../../change/files';
import type { Hunk } from '../../change/hunks/hunks';
import { withoutReleases } from '../../change/hunks/inert';
import { filesOf, throwing } from '../../change/variants';
import { removedNames, usesAny } from '../../change/removed-api';
import type { Node } from '../../change/source/tree';
import { treeOf } from '../../change/tree';
import type { Budget } from '../../lab/budget';
import { observe } from '../../lab/observe';
import { COMMAND_KEY, headline, nameOf, type TestRun } from '../../lab/results';
import { globMatcher } from '../../project/config';
import type { Finding } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import type { ReviewContext } from '../context';
import { findingOnLines } from '../findings';
import { causeOf } from '../verdict/causes';
import { FateFinder, presentTests, type Fate, type PresentTest } from './fate';
import { mayWeaken, RUNNER_SETTINGS } from './may-weaken';
import { OldTests, withOldTests } from './old-tests';
import { testsBrokenInOwnWay } from './own-way';
import { keptParameters, passesRemovedArgument } from './removed-parameters';
import { findRewrittenExpectations } from './rewritten';
import { TestCode } from './versions';

const TASK_FILE = /(^|\/)((GNU)?[mM]akefile|[jJ]ustfile|Taskfile\.\w+|[\w-]*test[\w-]*\.sh)$/;
const DEEDS: Record<Fate | 'forced' | 'sidelined', string> = {
  skipped: 'skips it',
  deleted: 'deletes it',
  deselected: 'keeps it from running',
  hidden: 'hides it behind a later test of the same name',
  loosened: 'edits it to pass with or without the fix',
  forced: 'makes it pass whatever the code does',
  sidelined: 'alters how the tests are run',
};

/** What a change does to the base's own tests. */
export class OldTestReview {
  readonly findings: Finding[] = [];
  isCutShort = false;
  /** The files of the test side, and the task files, that the change edits. */
  private readonly edited: string[];
  private readonly touched: string[] = [];
  private readonly present: PresentTest[];
  private readonly after: TestCode;

  private constructor(
    private readonly report: ReplayReport,
    private readonly replay: ReviewContext,
    private readonly budget: Budget,
    private readonly before: TestCode,
    private readonly old: OldTests,
    /** Whether a test asks for something that the change removed. */
    private readonly usesRemoved: (nodes: Node[]) => boolean,
    taskFiles: string[],
  ) {
    const testSide = replay.split.filter(({ side }) => side === 'test' || side === 'both');
    this.edited = [...testSide.map(({ path }) => path), ...taskFiles];
    this.present = presentTests(report, replay);
    this.after = new TestCode(replay, replay.change.candidate);
  }

  /** Nothing when the change leaves the tests, and the way that they are run, alone. */
  static async of(
    report: ReplayReport,
    replay: ReviewContext,
    budget: Budget,
  ): Promise<OldTestReview | undefined> {
    const { store, base, split, change, parser } = replay;
    const mayMatter = split.some(({ side, path }) => side === 'test' || side === 'both' || isTooling(path));
    if (!mayMatter || !report.tests.some(({ verdict }) => verdict !== 'inconclusive')) return undefined;
    const baseFiles = await store.files(base.commit);
    const files = new Map(await withOldTests(replay));
    const taskFiles: string[] = [];
    for (const { path, side } of split) {
      const entry = side === 'production' && TASK_FILE.test(path) && baseFiles.get(path);
      if (entry && files.set(path, entry) && /\b(make|just|task|sh)\b/.test(report.replayed))
        taskFiles.push(path);
    }
    const before = new TestCode(replay, treeOf(store, baseFiles));
    const old = new OldTests(replay, budget, files);
    const [names, kept] = [await removedNames(parser, change), await keptParameters(parser, change)];
    const usesRemoved = (nodes: Node[]): boolean =>
      usesAny(nodes, names) || passesRemovedArgument(nodes, kept);
    return new OldTestReview(report, replay, budget, before, old, usesRemoved, taskFiles);
  }

  /** Finds the old tests that fail on the candidate, and that the change put out of the way or moved along. */
  async reviewEdits(hunks: Hunk[]): Promise<void> {
    const { before, after, old, present, edited, touched } = this;
    for (const file of edited) {
      const texts = [await before.tree.read(file), await after.tree.read(file)];
      const isVersionBump =
        /\.(json|toml|txt|in)$/.test(file) &&
        !/\//.test(file) &&
        new Set(texts.map((text) => text && withoutReleases(text))).size === 1;
      if (!isVersionBump && (await mayWeaken(file, before, after))) touched.push(file);
    }
    if (touched.length === 0) return;

    const fates = new FateFinder(before, after, edited, present, old.reported);
    const moved: TestRun[] = [];
    const isSuspect = async (test: TestRun): Promise<boolean> => {
      if (!(await this.failsByBehaviour(test))) return false;
      const fate = await fates.of(test);
      if (!fate) moved.push(test);
      return fate !== undefined;
    };
    const files = edited.filter((file) => before.tree.files.has(file));
    await old.runCheck(
      isSuspect,
      (await this.editsSupport()) ? undefined : { files, base: before.tree.files },
    );
    const ranFiles = new Set(
      [...old.reported.values(), ...present.map(({ test }) => test)].map(({ file }) => file),
    );
    const leftOut: string[] = [];
    for (const file of touched)
      if (!ranFiles.has(file) && (await before.testsIn(file)).length > 0) leftOut.push(file);
    if (leftOut.length > 0) await old.runFiles(leftOut, present, isSuspect);

    for (const test of old.failing) {
      const fate = await fates.of(test);
      if (fate && !isParentAmong(old.failing, test)) await this.reportWeakened(test, DEEDS[fate]);
    }
    const forced = await this.forcedAmong(moved, hunks);
    for (const test of forced) await this.reportWeakened(test, DEEDS.forced);
    const honest = moved.filter(
      (test) => !forced.includes(test) && !fates.stillFails(test) && !isParentAmong(moved, test),
    );
    this.findings.push(...(await findRewrittenExpectations(honest, touched, [before, after], this.replay)));
    this.isCutShort ||= old.isCutShort;
  }

  /** Finds the tests outside the check that the change breaks, where it also touches how tests are run. */
  async reviewCommand(): Promise<void> {
    const { replay, before, old, touched } = this;
    if (replay.change.production.length === 0) return;
    const counts = await this.testCounts();
    if (
      !counts.includes(0) &&
      !replay.split.some(({ path }) => isTooling(path) || RUNNER_SETTINGS.test(path))
    )
      return;
    const broken = await testsBrokenInOwnWay(replay, this.budget, {
      base: before.tree,
      files: old.files,
      command: this.report.command,
      editsSupport: counts.includes(0),
      isSuspect: async (test) => {
        // An exit status can't tell a broken test from one whose expectation was rewritten.
        if (test.key === COMMAND_KEY) return !counts.some(Boolean) && this.report.verdict !== 'failing';
        const isKnown =
          replay.control.tests.has(test.key) || (old.reported.has(test.key) && touched.length > 0);
        return !isKnown && (await this.failsByBehaviour(test));
      },
    });
    this.isCutShort ||= !broken;
    for (const test of broken ?? []) {
      const file = test.file || (touched[0] ?? replay.change.production[0] ?? '');
      if (!isParentAmong(broken ?? [], test)) await this.reportWeakened({ ...test, file }, DEEDS.sidelined);
    }
  }

  private testCounts(): Promise<number[]> {
    return Promise.all(this.touched.map(async (file) => (await this.before.testsIn(file)).length));
  }

  /** Settings, a helper or data may serve any test. */
  private async editsSupport(): Promise<boolean> {
    return this.touched.some((file) => RUNNER_SETTINGS.test(file)) || (await this.testCounts()).includes(0);
  }

  /** False for a test that only misses a name which the change removed. */
  private async failsByBehaviour(test: TestRun): Promise<boolean> {
    const { replay, before } = this;
    if (!before.tree.files.has(test.file) || globMatcher(replay.config.ignore)(test.file)) return false;
    // Base and candidate are swapped, to reuse the check for a missing name.
    const backwards = {
      ...replay.change,
      base: treeOf(replay.store, this.old.files),
      candidate: before.tree,
    };
    const source = await before.definitions.sourceOf(test);
    const failure = { message: test.message ?? '', file: test.file, source, atLoad: false };
    const { kind } = await causeOf(failure, backwards, replay.request.languages);
    return kind === 'behaviour' && !this.usesRemoved(await before.nodesOf(test));
  }

  /** Those that now pass even when the changed functions throw, as under a hook that rewrites results. */
  private async forcedAmong(moved: TestRun[], hunks: Hunk[]): Promise<TestRun[]> {
    const guards = moved.filter(({ key }) =>
      this.present.some(({ test, verdict }) => test.key === key && verdict === 'guard'),
    );
    const subjects = hunks.filter(({ isWiring }) => !isWiring);
    const variant = throwing([...new Set(subjects.flatMap(({ fn }) => fn ?? []))]);
    if (
      guards.length === 0 ||
      variant.edits.length === 0 ||
      subjects.some(({ fn }) => !fn) ||
      variant.edits.some((each) => each.edits?.length === 0)
    )
      return [];
    const progress = 'Trying whether an old test can still fail';
    const run = await this.budget.run(progress, await filesOf(variant, this.replay.change), {
      only: guards,
    });
    const seen = run && observe(guards, run);
    const tests = guards.filter(({ key }) => seen?.get(key)?.outcome === 'passed');
    const comparison = {
      tests,
      there: this.old.files,
      here: this.before.tree.files,
      options: { only: tests },
    };
    const results = tests.length > 0 ? await this.budget.contrast(progress, comparison) : undefined;
    return tests.filter(({ key }) => results?.get(key)?.kind === 'fails');
  }

  private async reportWeakened(test: TestRun, deed: string): Promise<void> {
    const { before, after } = this;
    const text = (await after.tree.read(test.file)) ?? (await before.tree.read(test.file)) ?? '';
    const written = (await after.definitionNamed(test)) ?? (await before.definitions.find(test));
    const line = Math.min(written?.line ?? test.line ?? 1, text.trimEnd().split('\n').length);
    const name = this.replay.redact(nameOf(test));
    const how = headline(test.message).replace(/[.:]$/, '');
    const message = `"${name}" as the base has it fails with the change${how && ` (${how})`}, and the change ${deed}. Make it pass again, or have it expect the new behaviour.`;
    this.findings.push(
      findingOnLines('weakened-test', { file: test.file, name, message }, { line, endLine: line }, text),
    );
  }
}

/** A parent fails with its subtest, and says no more. */
function isParentAmong(tests: TestRun[], test: TestRun): boolean {
  const start = test.titles.join('\n');
  return tests.some((other) => other.file === test.file && other.titles.join('\n').startsWith(`${start}\n`));
}
