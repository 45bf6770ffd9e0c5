// What the ledger knows about the base of the present code, as plain data for `change/base`.
import {
  currentBranch,
  findBase,
  headOf,
  latestOrHead,
  type BaseRequest,
  type EarlierBase,
  type PresentCode,
} from '../../change/base';
import { changesProduction, type SplitRules } from '../../change/split';
import { LANGUAGES } from '../../languages';
import type { Ledger } from '../../ledger/ledger';
import type { Check } from '../../ledger/records';
import { UserError } from '../../platform/errors';
import { readConfig } from '../../project/config';
import type { ObjectStore } from '../../project/store';
import type { DeclaredRefactor } from '../../protocol/account';
import type { Scope } from '../../protocol/messages';
import type { BaseChoice, ReplayReport } from '../../protocol/replay';
import { currentCode, type CodeState } from '../code-state';

/** An agent that is interrupted never says that it has stopped. */
const LONGEST_TURN = 2 * 3600_000;
const GATE_BASES_KEPT = 8;

/** The task that an agent last worked on here. */
interface ActiveTask {
  base: BaseChoice;
  refactor?: DeclaredRefactor;
  branch: string;
  at: number;
  /** The code that it left, once it has stopped. */
  stoppedOn?: string;
}

export const rulesOf = ({ repository }: ObjectStore, config = readConfig(repository.root)): SplitRules => ({
  languages: LANGUAGES,
  config,
});

export const presentCode = (store: ObjectStore, { snapshot }: CodeState): PresentCode => ({
  store,
  snapshot,
  rules: rulesOf(store),
});

export function noteActiveTask(ledger: Ledger, task: ActiveTask): void {
  ledger.setNote('active-task', task);
}

/** An agent's task on this branch, while the agent is at work or the code is as it left it. */
export async function activeTask(
  ledger: Ledger,
  store: ObjectStore,
  { code }: CodeState,
): Promise<ActiveTask | undefined> {
  const task = ledger.note<ActiveTask>('active-task');
  const isCurrent = task && (task.stoppedOn ? task.stoppedOn === code : Date.now() - task.at < LONGEST_TURN);
  return isCurrent && task.branch === (await currentBranch(store)) ? task : undefined;
}

const gateBases = (ledger: Ledger): (EarlierBase & { code: string })[] => ledger.note('gate-bases') ?? [];

/** Makes every other view of this code speak of the change that the gate has judged. */
export function noteGateBase(ledger: Ledger, { code, snapshot }: CodeState, base: BaseChoice): void {
  const others = gateBases(ledger).filter((each) => each.code !== code);
  ledger.setNote('gate-bases', [{ code, head: snapshot.head, base }, ...others].slice(0, GATE_BASES_KEPT));
}

const startOfBranch = (present: PresentCode): Promise<BaseChoice> =>
  findBase(present, { branch: { env: {} } });

/** Makes every view speak of the change that the user has chosen. Only a branch stays chosen through later edits. */
export async function chooseScope(ledger: Ledger, store: ObjectStore, scope: Scope): Promise<void> {
  const now = await currentCode(store);
  const [present, { snapshot }] = [presentCode(store, now), now];
  const committed = { ...present, snapshot: { ...snapshot, commit: snapshot.head } };
  const base =
    scope === 'uncommitted'
      ? headOf(snapshot)
      : await (scope === 'branch' ? startOfBranch(present) : latestOrHead(committed));
  if (base.scope !== scope)
    throw new UserError(
      scope === 'branch'
        ? 'This is the main branch, and it has no commit that waits to be pushed.'
        : 'No recent commit has changed code.',
    );
  // The tests run on the working tree, so uncommitted code is judged along with the last commit.
  const isWider = scope === 'last-commit' && (await latestOrHead(present)).scope !== scope;
  noteGateBase(ledger, now, isWider ? { ...base, scope: undefined } : base);
  ledger.setNote('judged-branch', scope === 'branch' && (await currentBranch(store)));
}

async function chosenBranch(ledger: Ledger, present: PresentCode): Promise<BaseChoice | undefined> {
  const branch = ledger.note<string | false>('judged-branch');
  return branch && branch === (await currentBranch(present.store)) ? startOfBranch(present) : undefined;
}

/** The gate's base comes first, then that of the first replay for which none was named. `judged` is newest first. */
export async function knownBases(
  ledger: Ledger,
  store: ObjectStore,
  now: CodeState,
  judged: { check: Check; report: ReplayReport }[],
): Promise<BaseRequest> {
  const replayed = judged
    .filter(({ check, report }) => !check.asked?.base && report.split.some(changesProduction))
    .map(({ check, report }) => ({ base: report.base, head: check.snapshot.head }));
  return {
    earlier: [...gateBases(ledger).filter(({ code }) => code === now.code), ...replayed.reverse()],
    task:
      (await activeTask(ledger, store, now))?.base ?? (await chosenBranch(ledger, presentCode(store, now))),
  };
}
