import QuickLRU from 'quick-lru';
import { LANGUAGES } from '../../languages';
import type { Ledger } from '../../ledger/ledger';
import type { Check } from '../../ledger/records';
import type { ObjectStore } from '../../project/store';
import type {
  Account,
  ChangedTest,
  Declarations,
  DeclaredRefactor,
  ShownReport,
} from '../../protocol/account';
import type { BaseChoice, ChangedFile, ReplayReport } from '../../protocol/replay';
import { backsChange } from '../../protocol/verdicts';
import { testFolderOf } from '../../change/sides';
import { headOf, isSameBase, latestOrHead, settledBase } from '../../change/base';
import { changesToProve } from '../../change/nothing-to-prove';
import { changesProduction, withReplayedRoles } from '../../change/split';
import type { CodeState } from '../code-state';
import { isOrphan, isPending, isUnaskedScript } from '../queue';
import { accountOf } from '.';
import { activeTask, knownBases, presentCode, rulesOf } from './base';
import { changedTests } from './changed-tests';
import { declarationsOf } from './declarations';
import type { CheckOfCode } from './facts';
import { changedFirst } from './tests';

/** An agent may run one command on the same code all day. Of runs that came out alike, this many are read. */
const ALIKE_RUNS_READ = 3;
/** The widest of this many recent replays shows which tests the project has. */
const RECENT_CHECKS = 50;
const FILES_SEARCHED_FOR_WAIVERS = 500;
const CHANGES_REMEMBERED = 4;

interface ChangeToProve {
  files: ChangedFile[];
  tests: ChangedTest[];
}

const isSource = (file: string): boolean => LANGUAGES.some((language) => language.owns(file));
const sidesOf = ({ asked }: Check): string => JSON.stringify(Object.entries(asked?.sides ?? {}).sort());
const testCount = ({ counts = {} }: Check): number =>
  Object.values(counts).reduce((sum, each) => sum + each, 0);

function withoutRepeats(checks: Check[]): Check[] {
  const seen = new Map<string, number>();
  return checks.filter((check) => {
    const { steps, state, verdict, passed, base, counts, snapshot, asked } = check;
    const kind = JSON.stringify([steps, state, verdict, passed, base?.commit, counts, snapshot.head, asked]);
    return seen.set(kind, (seen.get(kind) ?? 0) + 1) && (seen.get(kind) ?? 0) <= ALIKE_RUNS_READ;
  });
}

/** What a check's own run in the project showed. A script may fail by design, and a copy never ran there. */
function seenOf({ observed, source, kind = 'tests', passed, at }: Check): CheckOfCode['seen'] {
  return observed && source !== 'request' && kind === 'tests' && passed !== undefined
    ? { at, passed }
    : undefined;
}

/** The script is in the line itself or outside the project, or it is new and in no folder of tests. */
function isThrowaway({ runners, tests, split }: ReplayReport): boolean {
  const isLoose = (file: string): boolean =>
    !testFolderOf(file) && split.some(({ path, status }) => path === file && status === 'added');
  return runners.length === 0 && tests.every(({ file }) => !file || isLoose(file));
}

/** Gathers from the ledger all that is known about one state of the code, for `accountOf`. */
export class AccountReader {
  private reports = new Map<string, ReplayReport | undefined>();
  private readonly changes = new QuickLRU<string, Promise<ChangeToProve>>({ maxSize: CHANGES_REMEMBERED });
  private declared?: { key: string; declarations: Declarations };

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

  private checksOf({ code }: CodeState): Check[] {
    return withoutRepeats(this.ledger.checks().filter((check) => check.code === code));
  }

  private widestOf(checks: Check[]): Check | undefined {
    return checks.slice(0, RECENT_CHECKS).sort((a, b) => testCount(b) - testCount(a))[0];
  }

  /** The files and the tests in which two commits differ. */
  private changeBetween(store: ObjectStore, earlier: string, later: string): Promise<ChangeToProve> {
    const key = `${earlier} ${later}`;
    const find = async (): Promise<ChangeToProve> => {
      const files = await changesToProve(store, earlier, later, rulesOf(store));
      return { files, tests: await changedTests(store, earlier, later, files) };
    };
    const change = this.changes.get(key) ?? find();
    this.changes.set(key, change);
    change.catch(() => this.changes.delete(key));
    return change;
  }

  private async declarationsOf(
    store: ObjectStore,
    base: string,
    { snapshot }: CodeState,
    files: string[],
    asked?: DeclaredRefactor,
  ): Promise<Declarations> {
    const key = JSON.stringify([base, snapshot.head, snapshot.tree, files, asked]);
    const known = this.declared?.key === key ? this.declared.declarations : undefined;
    const declarations = known ?? (await declarationsOf(store, base, snapshot, files, asked));
    this.declared = { key, declarations };
    return declarations;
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
    const checks = this.checksOf(now);
    const judged = checks.flatMap((check) => {
      const report = this.reportOf(check);
      return report ? { check, report } : [];
    });
    const sides = checks.find((check) => sidesOf(check) !== '[]')?.asked?.sides;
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

  /** The account of `now` against `since`; by default against the base that its checks have had. */
  async read(
    store: ObjectStore,
    now: CodeState,
    since?: BaseChoice,
    refactor?: DeclaredRefactor,
  ): Promise<Account> {
    const present = presentCode(store, now);
    const checks = this.checksOf(now);
    const inherited = await this.inherited(store, now);
    const known = since ?? inherited.base;
    const isTried = checks.some((check) => check.state !== 'listed');
    const wanted = known ?? (isTried ? await latestOrHead(present) : headOf(now.snapshot));

    const sameness = new Map<string, Promise<boolean>>();
    const wantedSides = JSON.stringify(Object.entries(inherited.asked?.sides ?? {}).sort());
    const isAtBase = async (check: Check): Promise<boolean> => {
      const { commit } = this.reportOf(check)?.base ?? check.asked?.base ?? check.taskBase ?? wanted;
      if (!sameness.has(commit)) sameness.set(commit, isSameBase(present, commit, wanted.commit));
      return sidesOf(check) === wantedSides && ((await sameness.get(commit)) ?? false);
    };
    const ofCode: CheckOfCode[] = [];
    for (const check of checks) {
      const { id, steps, command, expectsRunner, reportedAt, state, reason } = check;
      const report = this.reportOf(check);
      // Most scripts that an agent runs check nothing, and many can't work without the network.
      if (isUnaskedScript(check) && !isPending(check) && !(report && backsChange(report.verdict))) continue;
      ofCode.push({
        isThrowaway: check.kind === 'script' && report && isThrowaway(report),
        ...{ id, steps, command, expectsRunner, reportedAt },
        isSubset: check.isSubset ?? report?.isPartial,
        report: report?.provisional && isOrphan(check) ? undefined : report,
        seen: seenOf(check),
        isPending: isPending(check) && !isOrphan(check),
        isAtBase: await isAtBase(check),
        obstacle: state === 'failed' || (state === 'done' && !report) ? reason : undefined,
      });
    }

    // A commit that nobody has replayed is history, not a change that waits for its tests.
    const atBase = ofCode.filter((check) => check.isAtBase);
    const base =
      known || atBase.some(({ report, isPending }) => report ?? isPending) ? wanted : headOf(now.snapshot);
    const change = await this.changeBetween(store, base.commit, now.snapshot.commit);
    const splits = atBase.map(({ report }) => report?.split ?? []);
    const hasChange = withReplayedRoles(change.files, splits).some(changesProduction);
    const isExamined = atBase.some(({ report }) => report?.examination);
    const flagged = atBase.flatMap(({ report }) => report?.findings.map(({ file }) => file) ?? []);
    const edited = change.files.slice(0, FILES_SEARCHED_FOR_WAIVERS).map(({ path }) => path);
    return accountOf({
      declarations: await this.declarationsOf(
        store,
        base.commit,
        now,
        [...flagged, ...edited.filter(isSource)],
        since ? refactor : (await activeTask(this.ledger, store, now))?.refactor,
      ),
      base,
      hasChange,
      changedTests: change.tests,
      checks: ofCode,
      earlierTests: isExamined ? await this.earlierTests(store, now) : [],
    });
  }
}
