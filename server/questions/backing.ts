// Whether a test that fails without the change depends on what the changed code does.
import type { Hunk } from '../change/hunks/hunks';
import { outermostFunction } from '../change/hunks/role';
import { givesValue } from '../change/hunks/stubs';
import { isInert } from '../change/hunks/wiring';
import { shownName, type NamedFunction } from '../change/source/functions';
import { isDeclaration, isName } from '../change/source/names';
import { isTestFile } from '../change/split';
import { emptied, throwing, undoing, withWrongResults, type Variant } from '../change/variants';
import type { TestRun } from '../lab/results';
import { filesWithWords } from '../project/name-index';
import type { TestVerdict } from '../protocol/replay';
import type { ReviewContext } from './context';
import { failsByTypeCheck, type Experiments } from './experiments';

export type Backing = Pick<TestVerdict, 'backs' | 'backsNothingBecause'>;

/** What the examination of the hunks has already shown. */
export interface HunkFacts {
  notices(test: TestRun, hunk: Hunk): boolean;
  isSeenToRun(test: TestRun, hunk: Hunk): boolean;
  isUnreached(hunk: Hunk): boolean;
}

const MOST_FILES_USING_A_CONSTANT = 20;
const PROGRESS = 'Trying the tests with wrong versions of the change';

const functionsOf = (hunks: Hunk[]): NamedFunction[] => [...new Set(hunks.flatMap(({ fn }) => fn ?? []))];

/** A test backs nothing only when a run shows it passing without the new behaviour. In doubt its verdict stands. */
export class BackingJudge {
  private readonly results = new Map<TestRun, Backing>();
  private readonly subjects: Hunk[];
  private readonly words = new Map<TestRun, Set<string>>();

  constructor(
    private readonly replay: ReviewContext,
    private readonly hunks: Hunk[],
    private readonly experiments: Experiments,
    private readonly facts: HunkFacts,
  ) {
    this.subjects = hunks.filter(({ isWiring }) => !isWiring);
  }

  /** One backing test is enough, so no run is spent on the others once there is one. */
  async judge(): Promise<Map<TestRun, Backing>> {
    const having = (verdict: string): TestRun[] =>
      this.experiments.tests.filter((test) => this.experiments.verdictOf(test)?.verdict === verdict);
    const [evidence, newApi] = this.subjects.length > 0 ? [having('evidence'), having('new-api')] : [[], []];
    const definitions = this.replay.definitionsIn(this.replay.change.candidate);
    for (const test of [...evidence, ...newApi]) {
      this.words.set(test, new Set((await definitions.sourceOf(test))?.match(/\w+/g)));
      if (this.subjects.some((hunk) => this.isShownBy(hunk, test, newApi.includes(test))))
        this.results.set(test, { backs: true });
    }
    const isOpen = (): boolean => ![...this.results.values()].some(({ backs }) => backs);
    const ofCode = (tests: TestRun[]): TestRun[] =>
      tests.filter((test) => !this.results.has(test) && !this.mayTestTypes(test));
    const sharing = isOpen()
      ? [...evidence, ...newApi].filter((test) => this.helpersSharedWith(test).length > 0)
      : [];
    if (sharing.length > 0)
      await this.tryWrongVersions(
        sharing,
        [],
        sharing.flatMap((test) => this.helpersSharedWith(test)),
      );
    if (isOpen() && evidence.length > 0) await this.judgeEvidence(ofCode(evidence));
    if (isOpen() && newApi.length > 0) await this.judgeNewApi(ofCode(newApi));
    // If no altered version can be built or run, that the test fails without the change is all there is to know.
    if (isOpen() && this.experiments.hasTimeLeft)
      this.confirmRest([...having('evidence'), ...having('new-api')]);
    return this.results;
  }

  private mentions(test: TestRun, names: string[] = []): boolean {
    return names.some((name) => this.words.get(test)?.has(name));
  }

  /** The new functions that both the test and an edit call, so that the test may take its expectation from them. */
  private helpersSharedWith(test: TestRun): Hunk[] {
    const isCalledByEdit = (name: string): boolean =>
      this.subjects.some(({ kind, added }) => kind === 'edit' && added.mentioned.has(name));
    return this.subjects.filter(
      ({ kind, fn }) =>
        kind === 'new-function' &&
        fn &&
        givesValue(fn) &&
        this.mentions(test, [fn.name]) &&
        isCalledByEdit(fn.name),
    );
  }

  private isShownBy(hunk: Hunk, test: TestRun, isNewApi: boolean): boolean {
    if (hunk.kind === 'new-function' || !this.facts.notices(test, hunk)) return false;
    if (this.helpersSharedWith(test).some(({ fn }) => hunk.added.mentioned.has(fn?.name ?? ''))) return false;
    if (!hunk.fn) return !this.mentions(test, hunk.constants);
    return !(isNewApi && hunk.signature) && this.facts.isSeenToRun(test, hunk);
  }

  /** No edit of ours takes a type away, so such a test would pass them all. */
  private mayTestTypes(test: TestRun): boolean {
    const verdict = this.experiments.verdictOf(test);
    const functions = functionsOf(this.subjects).map((fn) => fn.name);
    const hasTypes = this.hunks.some(({ isTypes }) => isTypes);
    return (
      (hasTypes || (verdict !== undefined && failsByTypeCheck(verdict))) && !this.mentions(test, functions)
    );
  }

  private refute(tests: TestRun[], backsNothingBecause: string): void {
    for (const test of tests) this.results.set(test, { backs: false, backsNothingBecause });
  }

  private confirmRest(tests: TestRun[]): void {
    for (const test of tests) if (!this.results.has(test)) this.results.set(test, { backs: true });
  }

  private passing(variant: Variant, tests: TestRun[] = []): Promise<TestRun[] | undefined> {
    return this.experiments.passingWith(variant, tests, PROGRESS);
  }

  /** Refutes the tests that pass with `undone` taken back and `stubbed` giving wrong results. False if that can't run. */
  private async tryWrongVersions(tests: TestRun[], undone: Hunk[], stubbed: Hunk[]): Promise<boolean> {
    const fns = functionsOf(stubbed.filter((hunk) => !this.facts.isUnreached(hunk)));
    const version = (at: number): Variant => ({
      kind: 'wrong-result',
      edits: [...undone, ...withWrongResults(fns, at).edits],
    });
    const names = fns.slice(0, 3).map(shownName).join(', ');
    const reason = names
      ? `It still passes when ${names} ${fns.length > 1 ? 'give' : 'gives'} a wrong result.`
      : 'It needs only the new names or text, and passes without the new behaviour.';
    let open = await this.passing(version(0), tests);
    if (!open) return false;
    const count = Math.max(2, ...fns.map((fn) => fn.node.source.rules.wrongVersions(fn).length));
    for (let at = 1; at < count && open.length > 0; at += 1) {
      const passing: TestRun[] | undefined = fns.length > 0 ? await this.passing(version(at), open) : open;
      if (!passing) return false;
      this.refute(passing, reason);
      open = open.filter((test) => !passing.includes(test));
    }
    return true;
  }

  /** The new names and signatures stay, since the tests need them to exist. */
  private async judgeNewApi(tests: TestRun[]): Promise<void> {
    const code = this.subjects.filter(({ fn, signature }) => fn && signature !== 'ignored');
    const stubbed = code.filter(({ fn }) =>
      code.some((hunk) => hunk.fn === fn && (hunk.kind === 'new-function' || hunk.signature)),
    );
    const others = this.subjects.filter(({ fn, constants }) => !fn && !constants);
    const undone = [...code.filter((hunk) => !stubbed.includes(hunk)), ...others];
    // A change that only adds constants, such as the members of an enum, has no wrong version to try.
    if (this.subjects.every(({ fn, constants }) => !fn && constants)) return;
    const isJudged =
      (await this.tryWrongVersions(tests, undone, stubbed)) ||
      (others.length === 0 && (await this.tryWrongVersions(tests, [], code)));
    if (isJudged) this.confirmRest(tests);
  }

  private async judgeEvidence(tests: TestRun[]): Promise<void> {
    const fresh = this.subjects.filter(({ kind }) => kind === 'new-function');
    const kept = [
      ...functionsOf(fresh).map(({ name }) => name),
      ...this.hunks.flatMap((hunk) => hunk.constants ?? []),
    ];
    const servesKept = ({ isWiring, added }: Hunk): boolean =>
      isWiring &&
      (kept.some((name) => added.mentioned.has(name)) ||
        fresh.some((user) => [...added.introduced].some((name) => user.added.mentioned.has(name))));
    const undone = this.hunks.filter((hunk) => hunk.kind !== 'new-function' && !servesKept(hunk));
    if (!(await this.tryWrongVersions(tests, undone, fresh))) return;

    // What is left notices the undoing, but may look at a signature, a constant or the absence of some text.
    const open = tests.filter((test) => !this.results.has(test));
    const named = this.subjects.filter((hunk) => open.some((test) => this.mentions(test, hunk.constants)));
    const users = await this.usersOf(named.flatMap(({ constants = [] }) => constants));
    const fns = [...new Set([...functionsOf(this.subjects), ...(users ?? [])])];
    if (users && fns.length + named.length > 0) {
      const rest = undone.filter((hunk) => !hunk.fn && !named.includes(hunk));
      let idle: TestRun[] | undefined = open;
      for (const variant of [emptied(fns), throwing(fns), undoing(rest)])
        idle = await this.passing(variant, idle);
      this.refute(
        idle ?? [],
        'It looks at the source, a signature or a constant, and never runs the changed code.',
      );
    }
    this.confirmRest(tests);
  }

  /** The production functions that use these constants. Nothing when they are also used where we can't follow. */
  private async usersOf(constants: string[]): Promise<NamedFunction[] | undefined> {
    if (constants.length === 0) return [];
    const { store, snapshot, parser, change, rules } = this.replay;
    const files = await filesWithWords(store, snapshot.commit, constants);
    if (files.length > MOST_FILES_USING_A_CONSTANT) return undefined;
    const users: (NamedFunction | undefined)[] = [];
    for (const file of files) {
      if (await isTestFile(file, change.candidate, rules)) continue;
      const tokens = (await parser.parse(file, await change.candidate.read(file)))?.root.tokens ?? [];
      const uses = tokens.filter((token) => isName(token) && constants.includes(token.text));
      users.push(...uses.filter((use) => !isDeclaration(use) && !isInert(use)).map(outermostFunction));
    }
    return users.every((fn) => fn !== undefined) ? users : undefined;
  }
}
