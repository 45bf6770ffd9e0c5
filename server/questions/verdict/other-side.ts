import type { Definitions } from '../../change/definitions';
import { treeOf, type Change } from '../../change/tree';
import { contrast } from '../../lab/contrast';
import type { Contrasts } from '../../lab/contrast/comparison';
import { SCHEMA } from '../../lab/derived';
import type { Lab, ObserveOptions, Observer } from '../../lab/lab';
import type { Doubt, ReplayLanguage } from '../../lab/language';
import { observe, byFile } from '../../lab/observe';
import { stageOf } from '../../lab/order';
import type { Replay } from '../../lab/prepare';
import type { RunResult, TestRun } from '../../lab/results';
import type { LoadError } from '../../lab/runners/runner';
import { withTexts, type FileSet } from '../../project/store';
import type { SideRuns } from './facts';
import { interpret } from './interpret';

const PASSED_BEFORE =
  'it passed on this very code in an earlier run of yours, so something outside the project has changed since, such as a database that a later run migrated. Reset that, and replay';
const MAY_BE_MIGRATED =
  'the change alters a schema and the tests use a service, whose data may already have the new schema. Add a test of the new behaviour, or let the tests make their own database';

/** Finds what the tests that pass with the change do on the base, and on a known fix. */
export class OtherSide {
  constructor(
    private readonly replay: Replay,
    private readonly lab: Lab,
    private readonly definitions: Definitions<ReplayLanguage>,
    private readonly tests: TestRun[],
  ) {}

  /** `reaching` holds the keys of all the tests that run changed code, where that is known. */
  async onBase(control: RunResult, doubts: Doubt[], reaching?: Set<string>): Promise<SideRuns> {
    const { change } = this.replay;
    if (change.production.length === 0) {
      const results: Contrasts = new Map(
        this.tests.map(({ key }) => [key, { kind: 'passes', outcome: 'passed' }]),
      );
      return { first: control, results };
    }
    const watched = doubts.flatMap(({ files }) => files);
    // Without an edited test the base is likely to pass, and a pass in a warm runner would have to be repeated.
    const editsTests = this.replay.split.some(({ side }) => side === 'test');
    const options = {
      watched,
      progress: 'Running the check on the code from before the change',
      // A warm runner's failures count only where the control passes, and it may not read a doubted file again.
      mayBeWarm: control.exitCode === 0 && doubts.length === 0 && editsTests,
      decidesVerdict: true,
    };
    const runs =
      (reaching && (await this.onBaseInPart(control, reaching, options))) ??
      (await this.compare(change, options));
    await this.discountOutsideState(runs);
    return runs;
  }

  /** Of a slow check, runs only the test files that changed or that run changed code. Returns undefined if they show nothing. */
  private async onBaseInPart(
    control: RunResult,
    reaching: Set<string>,
    options: ObserveOptions,
  ): Promise<SideRuns | undefined> {
    const { change, split } = this.replay;
    const wanted = [...control.tests.values()].filter(
      ({ key, file, outcome }) =>
        reaching.has(key) || outcome === 'failed' || split.some(({ path }) => path === file),
    );
    const stage = stageOf(this.replay, control, [...byFile(wanted).keys()]);
    // A changed helper or fixture may serve any test.
    const editsSupport = split.some(
      ({ side, path, status }) =>
        side !== 'production' && side !== 'other' && status !== 'added' && !stage?.files.includes(path),
    );
    if (!stage?.files.length || editsSupport) return undefined;
    const runs = await this.compare(
      change,
      { ...options, stage },
      this.tests.filter(({ file }) => stage.files.includes(file)),
    );
    if (![...runs.results.values()].some(({ kind }) => kind === 'fails' || kind === 'new-api'))
      return undefined;
    for (const { key } of this.tests)
      if (!runs.results.has(key))
        runs.results.set(key, { kind: 'passes', outcome: 'passed', isUnreached: true });
    return runs;
  }

  /** The change's `base` is the known fix. */
  onKnownFix(change: Change): Promise<SideRuns> {
    return this.compare(change, { progress: 'Running the check on the known fix' });
  }

  private async compare(change: Change, options: ObserveOptions, tests = this.tests): Promise<SideRuns> {
    const { lab, definitions } = this;
    const there = change.base.files;
    let first = await lab.observe(there, options);
    const reruns: RunResult[] = [];
    const observer: Observer = {
      bench: lab.bench,
      async observe(files, more) {
        const run = await lab.observe(files, more);
        if (files === there && more?.only) reruns.push(run);
        return run;
      },
    };
    const results = await contrast(observer, {
      ...{ tests, there, here: change.candidate.files, first, options },
      explain: (test, result) => interpret(test, result, { change, definitions }),
      isUntouched: (test) => this.isUntouched(test),
      unblock: (errors, files) => this.unblock(errors, files),
    });
    // If a rerun contradicted the stored run, a new one has taken its place.
    if (first.isRecalled) first = await lab.observe(there, options);
    return { first, results, reruns };
  }

  private async unblock(errors: LoadError[], blocked: FileSet): Promise<FileSet> {
    let files = blocked;
    for (const error of errors) {
      for (const { failures } of this.replay.supports) {
        const edits = await failures?.unblock?.(error, treeOf(this.replay.store, files));
        if (edits?.size) files = withTexts(files, edits);
      }
    }
    return files;
  }

  private async isUntouched(test: TestRun): Promise<boolean> {
    const { store, base, split } = this.replay;
    if (!split.some((file) => file.path === test.file)) return true;
    const source = await this.definitions.sourceOf(test);
    const earlier = await store.text(await store.files(base.commit), test.file);
    return source !== undefined && earlier?.replaceAll('\r\n', '\n').includes(source) === true;
  }

  /** An old test may fail on the base only because a run with the change has left its state outside the project. */
  private async discountOutsideState({ first, results }: SideRuns): Promise<void> {
    const { change, grants, opensLoopback } = this.replay;
    const suspects: TestRun[] = [];
    for (const test of this.tests)
      if (test.runner && results.get(test.key)?.kind === 'fails' && (await this.isUntouched(test)))
        suspects.push(test);
    if (suspects.length === 0) return;

    const withoutFiles = first.writtenOutside;
    const progress = 'Running the old tests on the old code, without the files that earlier runs left';
    const clean =
      withoutFiles.length > 0
        ? observe(
            suspects,
            await this.lab.observe(change.base.files, { only: suspects, withoutFiles, progress }),
          )
        : undefined;
    const mayBeMigrated =
      (grants?.length || opensLoopback) && change.production.some((file) => SCHEMA.test(file));
    const why = (await this.passedOnBaseBefore()) ? PASSED_BEFORE : mayBeMigrated && MAY_BE_MIGRATED;
    for (const { key } of suspects) {
      const result = results.get(key);
      if (clean?.get(key)?.outcome === 'passed') results.set(key, { kind: 'passes', outcome: 'passed' });
      else if (why && result) results.set(key, { ...result, kind: 'unfair', why });
    }
  }

  /** Whether the user's own last run of this check on the base passed. Only tests that use no changed helper count. */
  private async passedOnBaseBefore(): Promise<boolean> {
    const { store, base, request, split } = this.replay;
    if (
      !request.earlierRuns?.length ||
      split.some(({ side, status }) => side === 'test' && status !== 'added')
    )
      return false;
    const tree = (await store.git(['rev-parse', `${base.commit}^{tree}`])).trim();
    return request.earlierRuns.find((run) => run.tree === tree)?.passed === true;
  }
}
