// Which base the account of the present code is against.
import { LANGUAGES } from '../../languages';
import type { Ledger } from '../../ledger/ledger';
import type { Check } from '../../ledger/records';
import { UserError } from '../../platform/errors';
import type { Config } from '../../project/config';
import { entriesOf } from '../../project/git';
import type { ObjectStore } from '../../project/store';
import type { DeclaredRefactor } from '../../protocol/account';
import type { BaseChoice, ReplayReport } from '../../protocol/replay';
import { defaultBase, labelOf } from '../../change/base';
import { isProse } from '../../change/sides';
import { changesProduction, splitChange } from '../../change/split';
import type { CodeState } from '../code-state';
import { currentBranch } from '../gate/base';

/** An agent that is interrupted never says that it has stopped. */
const LONGEST_TURN = 2 * 3600_000;

/** The task that an agent last worked on here. */
export interface ActiveTask {
  base: BaseChoice;
  refactor?: DeclaredRefactor;
  branch: string;
  at: number;
  /** The code that it left, once it has stopped. */
  stoppedOn?: string;
}

export function noteActiveTask(ledger: Ledger, task: ActiveTask): void {
  ledger.setNote('active-task', task);
}

export class Bases {
  constructor(
    private readonly store: ObjectStore,
    private readonly config: Config,
    private readonly now: Pick<CodeState, 'code' | 'snapshot'>,
  ) {}

  get head(): BaseChoice {
    return { commit: this.now.snapshot.head, label: 'HEAD', why: 'It is the last commit.' };
  }

  /** HEAD or the parent of the last change to production code, as for any replay. */
  usual(): Promise<BaseChoice> {
    const rules = { languages: LANGUAGES, config: this.config };
    return defaultBase(this.store, this.now.snapshot, rules).catch((error: unknown) => {
      if (error instanceof UserError) return this.head;
      throw error;
    });
  }

  /** The test side travels, so two commits that differ in nothing else are one base. */
  async areSame(one: string, other: string): Promise<boolean> {
    if (one === other) return true;
    if (!(await this.store.resolve(one)) || !(await this.store.resolve(other))) return false;
    const rules = { languages: LANGUAGES, config: this.config };
    return !(await splitChange(this.store, one, other, rules)).changes.some(changesProduction);
  }

  /** Whether each commit since `head` has only recorded parts of the present code. A pull or a revert has not. */
  private async onlyCommittedSince(head: string): Promise<boolean> {
    const { snapshot } = this.now;
    if (head === snapshot.head) return true;
    if (!(await this.store.resolve(head))) return false;
    const format = ['--first-parent', '-m', '--raw', '--no-abbrev', '--no-renames', '--format=', '-z'];
    const log = await this.store.git(['log', '--no-show-signature', ...format, `${head}..${snapshot.head}`]);
    const [present, then] = await Promise.all([this.store.files(snapshot.commit), this.store.files(head)]);
    const entries = entriesOf(log);
    return entries.every((file, at) => {
      const oid = at % 2 === 1 ? entries[at - 1]?.split(' ')[3]?.replace(/^0+$/, '') : undefined;
      // An amended commit repeats what the old one held.
      const isKnown = [present, then].some((files) => (files.get(file)?.oid ?? '') === oid);
      return oid === undefined || isKnown || isProse(file);
    });
  }

  /** The base against which this code was first judged, unasked. A commit changes no code, and so does not move it. */
  async kept(judged: { check: Check; report: ReplayReport }[]): Promise<BaseChoice | undefined> {
    const refused = new Set<string>();
    for (const { check, report } of judged.toReversed()) {
      const { head } = check.snapshot;
      if (check.asked?.base || refused.has(head) || !report.split.some(changesProduction)) continue;
      if ((await this.store.resolve(report.base.commit)) && (await this.onlyCommittedSince(head)))
        return this.shown(report.base);
      refused.add(head);
    }
    return undefined;
  }

  /** An agent's task, while the agent is at work or its code stands. */
  activeTask(ledger: Ledger): ActiveTask | undefined {
    const task = ledger.note<ActiveTask>('active-task');
    if (task?.branch !== currentBranch(this.store) || !task) return undefined;
    const isCurrent = task.stoppedOn ? task.stoppedOn === this.now.code : Date.now() - task.at < LONGEST_TURN;
    return isCurrent ? task : undefined;
  }

  /** Where that task began, if it has changed production code. */
  async ofTask(ledger: Ledger): Promise<BaseChoice | undefined> {
    const task = this.activeTask(ledger);
    if (!task || !(await this.store.resolve(task.base.commit))) return undefined;
    return (await this.areSame(task.base.commit, this.now.snapshot.commit)) ? undefined : task.base;
  }

  /** A base that was chosen earlier, in words that are true now. */
  async shown(base: BaseChoice): Promise<BaseChoice> {
    if (base.label !== 'HEAD' || base.commit === this.now.snapshot.head) return base;
    const label = await labelOf(this.store, base.commit).catch(() => base.commit.slice(0, 7));
    return { commit: base.commit, label, why: 'It was HEAD when this code was checked.' };
  }
}
