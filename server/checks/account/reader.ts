// Gathers all that is known about one state of the code, for `assess`. Every surface gets its facts here.
import QuickLRU from 'quick-lru';
import { assess } from '../../assess';
import type { CheckOfCode, Facts } from '../../assess/facts';
import { changedFirst } from '../../assess/tests';
import { headOf, isSameBase, latestOrHead, settledBase } from '../../change/base';
import { dependencyChanges, type DependencyChange } from '../../change/dependencies';
import { changesToProve } from '../../change/nothing-to-prove';
import { isNamedLikeTests, SAMPLE_FOLDER } from '../../change/sides';
import { changesProduction, withReplayedRoles } from '../../change/split';
import { treeOf } from '../../change/tree';
import { LANGUAGES } from '../../languages';
import type { Ledger } from '../../ledger/ledger';
import type { Check } from '../../ledger/records';
import { CONFIG_FILE, type Config, type FailLevel } from '../../project/config';
import type { ObjectStore } from '../../project/store';
import type { Assessment, ChangedTest, DeclaredRefactor, ShownReport } from '../../protocol/account';
import type { Finding } from '../../protocol/findings';
import type { BaseChoice, ChangedFile, ReplayReport, Side } from '../../protocol/replay';
import { tellsApart } from '../../protocol/verdicts';
import { holdsFor, type CodeState } from '../code-state';
import { storedOtherRuns } from '../other-runs';
import { isPending, isUnderWay } from '../queue';
import { activeTask, knownBases, presentCode, rulesOf } from './base';
import { changedTests } from './changed-tests';
import { configAt, declarationsOf } from './declarations';
import { notesOn } from './notes';
import { hasOnlyPassed, isScriptChanged, isThrowaway, isUnaskedScript, saysSomething } from './scripts';

/** An agent may run one command on the same code all day. Of runs that came out alike, this many are read. */
const ALIKE_RUNS_READ = 3;
/** The widest of this many recent replays shows which tests the project has. */
const RECENT_CHECKS = 50;
const FILES_SEARCHED_FOR_WAIVERS = 500;
const ANSWERS_REMEMBERED = 12;
const OUTDATED_RUNS_NAMED_FOR = 3600_000;

/** What a caller knows and the ledger does not. */
export interface Question {
  /** By default the base that this code's checks have had. */
  base?: BaseChoice;
  /** The task of the agent that asks. By default that of the agent who last worked here. */
  task?: { refactor?: DeclaredRefactor };
  /** By default as probative.json on the base says. */
  failOn?: FailLevel;
  /** The gate must answer now, whatever other processes are still replaying. */
  ignoresWorkUnderWay?: boolean;
  wasInterrupted?: boolean;
}

interface ChangeToProve {
  /** The base's, so that a change cannot loosen the rules that it is judged by. */
  config: Config;
  files: ChangedFile[];
  tests: ChangedTest[];
  packageLists: DependencyChange[];
}

const isSource = (file: string): boolean => LANGUAGES.some((language) => language.owns(file));
const spelled = (sides: Record<string, Side> = {}): string => JSON.stringify(Object.entries(sides).sort());
/** Of the replays from the command line, only the gate's are examined. */
const isOfGate = ({ source, isExamined }: Check): boolean => source === 'cli' && isExamined === true;
const testCount = ({ counts = {} }: Check): number =>
  Object.values(counts).reduce((sum, each) => sum + each, 0);

function withoutRepeats(checks: Check[]): Check[] {
  const seen = new Map<string, number>();
  return checks.filter((check) => {
    const { steps, state, verdict, passed, base, counts, snapshot, asked, isExamined } = check;
    const kind = JSON.stringify([
      steps,
      state,
      verdict,
      passed,
      base?.commit,
      counts,
      snapshot.head,
      asked,
      isExamined,
    ]);
    return seen.set(kind, (seen.get(kind) ?? 0) + 1) && (seen.get(kind) ?? 0) <= ALIKE_RUNS_READ;
  });
}

/** What a check's own run in the project showed. A script may fail by design, and a copy never ran there. */
function seenOf({ observed, source, kind = 'tests', passed, at }: Check): CheckOfCode['seen'] {
  return observed && source !== 'request' && kind === 'tests' && passed !== undefined
    ? { at, passed }
    : undefined;
}

export class AccountReader {
  private reports = new Map<string, ReplayReport | undefined>();
  private readonly answers = new QuickLRU<string, Promise<unknown>>({ maxSize: ANSWERS_REMEMBERED });

  constructor(private readonly ledger: Ledger) {}

  private reportOf = (check: Check): ReplayReport | undefined => {
    const version = `${check.id} ${check.reportedAt}`;
    if (check.verdict && !this.reports.has(version)) this.reports.set(version, this.ledger.report(check.id));
    return this.reports.get(version);
  };

  /** Forgets the reports of other code, which can be large. */
  keepOnly(present: string | undefined): void {
    const all = this.ledger.checks();
    const kept = [...all.filter(({ code }) => code === present), this.widestOf(all)].map(
      (check) => check?.id,
    );
    this.reports = new Map([...this.reports].filter(([version]) => kept.includes(version.split(' ')[0])));
  }

  private checksOf(now: CodeState): Check[] {
    return withoutRepeats(this.ledger.checks().filter((check) => holdsFor(check, now)));
  }

  private widestOf(checks: Check[]): Check | undefined {
    return checks.slice(0, RECENT_CHECKS).sort((a, b) => testCount(b) - testCount(a))[0];
  }

  /** For what follows from commits alone, and so never changes. */
  private remembered<T>(inputs: unknown[], find: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(inputs);
    const answer = (this.answers.get(key) as Promise<T> | undefined) ?? find();
    this.answers.set(key, answer);
    answer.catch(() => this.answers.delete(key));
    return answer;
  }

  /** The files and the tests in which two commits differ. */
  changeBetween(store: ObjectStore, earlier: string, later: string): Promise<ChangeToProve> {
    return this.remembered(['change', earlier, later], async () => {
      const config = await configAt(store, earlier).catch((): Config => ({}));
      const files = await changesToProve(store, earlier, later, rulesOf(store, config));
      const trees = {
        base: treeOf(store, await store.files(earlier)),
        candidate: treeOf(store, await store.files(later)),
      };
      const packageLists = await dependencyChanges(trees, files);
      return { config, files, packageLists, tests: await changedTests(store, earlier, later, files) };
    });
  }

  private syntaxFindings(
    store: ObjectStore,
    earlier: string,
    later: string,
    config: Config,
  ): Promise<Finding[]> {
    return this.remembered(['syntax', earlier, later], async () => {
      const { reviewSyntax } = await import('../../questions/syntax');
      return reviewSyntax(LANGUAGES, store, earlier, later, config);
    });
  }

  /** The files of this code that the user has moved to the other side of the split. */
  movedByUser(now: CodeState): Record<string, Side> | undefined {
    return this.checksOf(now).find(({ asked }) => spelled(asked?.sides) !== spelled())?.asked?.sides;
  }

  /** A report with the tests that its change adds or edits marked, and first. */
  async withChangedTests(store: ObjectStore, report: ReplayReport): Promise<ShownReport> {
    const changed = await changedTests(store, report.base.commit, report.snapshot, report.split);
    return { ...report, tests: changedFirst(report.tests, changed) };
  }

  /** What a new check of this code takes over from earlier ones, so that its facts add up with theirs. */
  async inherited(
    store: ObjectStore,
    now: CodeState,
  ): Promise<{ base?: BaseChoice; asked?: Check['asked'] }> {
    const judged = this.checksOf(now).flatMap((check) => {
      const report = this.reportOf(check);
      return report ? { check, report } : [];
    });
    const sides = this.movedByUser(now);
    return {
      base: await settledBase(presentCode(store, now), await knownBases(this.ledger, store, now, judged)),
      asked: sides && { sides },
    };
  }

  /** The tests of the widest recent replay whose files have not changed since. */
  private async earlierTests(store: ObjectStore, { snapshot }: CodeState): Promise<string[]> {
    const widest = this.widestOf(this.ledger.checks(RECENT_CHECKS));
    const report = widest && this.reportOf(widest);
    if (!report || !(await store.resolve(report.snapshot))) return [];
    const [then, now] = await Promise.all([store.files(report.snapshot), store.files(snapshot.commit)]);
    return report.tests.flatMap(({ key, verdict, file = '' }) =>
      verdict && now.has(file) && now.get(file)?.oid === then.get(file)?.oid ? key : [],
    );
  }

  private asFacts(check: Check, isAtBase: boolean, { ignoresWorkUnderWay }: Question): CheckOfCode {
    const { id, steps, command, expectsRunner, guessedFrom, reportedAt, state, reason } = check;
    const report = this.reportOf(check);
    return {
      ...{ id, steps, command, expectsRunner, guessedFrom, reportedAt, report, isAtBase },
      isThrowaway: isThrowaway(check, report),
      isSubset: check.isSubset ?? report?.isPartial,
      runsTests: (check.kind ?? 'tests') === 'tests' && !check.isInterrupted && !check.neverStarted,
      picksTests: check.picksTests,
      seen: seenOf(check),
      hasOnlyPassed: hasOnlyPassed(check, this.ledger.checks(RECENT_CHECKS)),
      isUnderWay: !ignoresWorkUnderWay && isUnderWay(check),
      obstacle: state === 'failed' || (state === 'done' && !report) ? reason : undefined,
    };
  }

  /** The base to judge the code against, and the code's checks. */
  private async baseAndChecks(
    store: ObjectStore,
    now: CodeState,
    question: Question,
  ): Promise<Pick<Facts, 'base' | 'checks'>> {
    const all = this.checksOf(now);
    const known = question.base ?? (await this.inherited(store, now)).base;
    const isTried = all.some((check) => check.state !== 'listed');
    const wanted = known ?? (isTried ? await latestOrHead(presentCode(store, now)) : headOf(now.snapshot));
    const sides = spelled(this.movedByUser(now));
    const checks: CheckOfCode[] = [];
    for (const check of all) {
      const report = this.reportOf(check);
      // Most scripts that an agent runs check nothing, and many can't work without the network.
      const counts = report && (saysSomething(report) || (check.isTestScript && report.verdict === 'guard'));
      if (isUnaskedScript(check) && !isPending(check) && !counts) continue;
      // Of a script that has since been edited or deleted, only what it showed about the change still counts.
      const isGone = check.code !== now.code && (await isScriptChanged(store, check, now));
      if (isGone && !isPending(check) && !(report && (isUnaskedScript(check) || tellsApart(report.verdict))))
        continue;
      const { commit } = report?.base ?? check.asked?.base ?? check.taskBase ?? wanted;
      const isSameQuestion = !(report?.gold ?? check.asked?.gold) && spelled(check.asked?.sides) === sides;
      const isAtBase = isSameQuestion && (await this.areSame(store, now, commit, wanted.commit));
      const facts = this.asFacts(check, isAtBase, question);
      checks.push(
        isGone
          ? { ...facts, isThrowaway: true, seen: undefined, steps: `${check.steps} ${check.code}` }
          : facts,
      );
    }
    // A commit that nobody has replayed is history, and not a change that waits for its tests.
    const isReplayed = checks.some((check) => check.isAtBase && (check.report ?? check.isUnderWay));
    return { base: known ?? (isReplayed ? wanted : headOf(now.snapshot)), checks };
  }

  private async areSame(
    store: ObjectStore,
    { snapshot }: CodeState,
    one: string,
    other: string,
  ): Promise<boolean> {
    if (one === other) return true;
    const { config } = await this.changeBetween(store, other, snapshot.commit);
    return this.remembered(['same', one, other], () =>
      isSameBase({ store, snapshot, rules: rulesOf(store, config) }, one, other),
    );
  }

  /** An agent's declaration covers its own task, and not a wider change. */
  private async refactorOfTask(
    store: ObjectStore,
    now: CodeState,
    base: BaseChoice,
  ): Promise<DeclaredRefactor | undefined> {
    const task = await activeTask(this.ledger, store, now);
    return task?.refactor && (await this.areSame(store, now, task.base.commit, base.commit))
      ? task.refactor
      : undefined;
  }

  async gather(store: ObjectStore, now: CodeState, question: Question = {}): Promise<Facts> {
    const { snapshot } = now;
    const { base, checks } = await this.baseAndChecks(store, now, question);
    const { config, files, tests, packageLists } = await this.changeBetween(
      store,
      base.commit,
      snapshot.commit,
    );
    const { gate, dependencies = [] } = notesOn(this.ledger, now.code, base.commit);
    const atBase = checks.filter(({ isAtBase }) => isAtBase);
    const isExamined = atBase.some(({ report }) => report?.examination);

    const present = await store.files(snapshot.commit);
    const findings = [
      ...dependencies.flatMap(({ finding, blob }) =>
        present.get(finding.file)?.oid === blob ? finding : [],
      ),
      // An examination has already reviewed the syntax.
      ...(isExamined || files.length === 0
        ? []
        : await this.syntaxFindings(store, base.commit, snapshot.commit, config)),
    ];
    const mayHoldWaivers = [
      ...[...findings, ...atBase.flatMap(({ report }) => report?.findings ?? [])].map(({ file }) => file),
      ...files
        .slice(0, FILES_SEARCHED_FOR_WAIVERS)
        .map(({ path }) => path)
        .filter(isSource),
    ];
    const refactor =
      gate?.refactor ??
      (question.task ? question.task.refactor : await this.refactorOfTask(store, now, base));
    const declarations = await this.remembered(
      ['declarations', base.commit, snapshot.head, snapshot.tree, mayHoldWaivers, refactor],
      () => declarationsOf(store, base.commit, snapshot, mayHoldWaivers, refactor),
    );

    // Only the gate splits the files by the base's probative.json, so only it is believed if the change edits that file.
    const editsConfig = files.some(({ path }) => path === CONFIG_FILE);
    const ofGate = new Set(
      editsConfig
        ? this.checksOf(now)
            .filter(isOfGate)
            .map(({ id }) => id)
        : [],
    );
    const splits = atBase.flatMap(({ id, report }) =>
      report && (!editsConfig || ofGate.has(id)) ? [report.split] : [],
    );
    return {
      ...{ base, checks, findings, declarations },
      hasChange: withReplayedRoles(files, splits).some(changesProduction),
      changedTests: tests,
      testScripts: this.checksOf(now).flatMap((check) =>
        check.isTestScript && !check.isInterrupted && !check.neverStarted ? check.command : [],
      ),
      testFiles: [...present.keys()].filter(
        (file) => isNamedLikeTests(file) && isSource(file) && !SAMPLE_FOLDER.test(file),
      ),
      otherRuns: storedOtherRuns(this.ledger).flatMap(({ code, commit, ...run }) => {
        const isCurrent = holdsFor({ code }, now);
        return isCurrent || Date.now() - run.at < OUTDATED_RUNS_NAMED_FOR ? { ...run, isCurrent } : [];
      }),
      changesDependencies: packageLists.length > 0,
      altersDependencies: packageLists.some(({ altersOld }) => altersOld),
      wasInterrupted: question.wasInterrupted,
      earlierTests: isExamined ? await this.earlierTests(store, now) : [],
      failsOnWarnings: (question.failOn ?? config.failOn) === 'warning',
      lacksCommand: gate?.lacksCommand,
    };
  }

  async read(store: ObjectStore, now: CodeState, question?: Question): Promise<Assessment> {
    return assess(await this.gather(store, now, question));
  }
}
