// Records a replay that someone asks for.
import path from 'node:path';
import { namedCommit } from '../change/base';
import type { Ledger } from '../ledger/ledger';
import type { Check, CheckFacts } from '../ledger/records';
import { UserError } from '../platform/errors';
import type { Snapshot } from '../project/snapshot';
import type { ObjectStore } from '../project/store';
import type { BaseChoice, Side } from '../protocol/replay';
import type { ExamineOptions } from '../questions/examine';
import { REDACTED, redactLine } from '../shell/secrets';
import type { AccountReader } from './account/reader';
import { isUnaskedScript } from './account/scripts';
import { currentCode, type CodeState } from './code-state';
import type { RunSetups } from './run-setups';
import { newFacts, newId, recognise, type Run } from './runs';

export interface ReplayChoices {
  base?: string;
  gold?: string;
  sides?: Record<string, Side>;
  /** In place of the service's own. */
  examine?: ExamineOptions;
  /** For a command; by default `request`. */
  source?: string;
  session?: string;
  taskBase?: BaseChoice;
  /** The command runs one test. */
  isSubset?: boolean;
}

interface Records {
  ledger: Ledger;
  setups: RunSetups;
  accounts: AccountReader;
  newStore(): ObjectStore;
}

interface Requested {
  facts: CheckFacts;
  snapshot: Snapshot;
}

async function ofCommand(
  { setups }: Records,
  root: string,
  run: Run,
  now: CodeState,
  { source = 'request', session, isSubset }: ReplayChoices,
): Promise<Requested> {
  const recognised = await recognise(root, run);
  if (!recognised)
    throw new UserError(
      `There is no check of this repository in "${redactLine(run.line)}". Name a test command.`,
    );
  const facts = { ...newFacts(recognised, now), source, session, isSubset, observed: false };
  if (recognised.unsupported) throw new UserError(recognised.unsupported);
  setups.save(facts.id, recognised, run);
  return { facts, snapshot: now.snapshot };
}

/** Returns the check itself if it has no verdict to lose, and else a copy. A script's copy records that it was asked for. */
function ofCheck(
  { ledger, setups }: Records,
  check: Check,
  now: CodeState,
  isOtherQuestion: boolean,
): Requested {
  if (check.obstacle) throw new UserError(check.obstacle);
  const facts = { ...ledger.factsOf(check), asked: check.asked };
  if (!isOtherQuestion && !isUnaskedScript(check) && !check.verdict)
    return { facts, snapshot: ledger.snapshotOf(check) };
  const copy = { ...facts, id: newId(), at: Date.now(), source: 'request' };
  setups.copy(check.id, copy.id);
  if (check.code !== now.code) return { facts: copy, snapshot: ledger.snapshotOf(check) };
  const { unstored, ...snapshot } = now.snapshot;
  return { facts: { ...copy, snapshot }, snapshot: now.snapshot };
}

/**
 * A command is replayed on the tree as it is now. A check is replayed on its own tree and keeps the choices made for
 * it; with `renew`, its command is replayed on the present tree. A ref always means what it means now.
 */
export async function requestedCheck(
  records: Records,
  target: { id: string; renew?: boolean } | Run,
  choices: ReplayChoices,
): Promise<string> {
  const { ledger, setups, accounts } = records;
  const store = records.newStore();
  const { root } = store.repository;
  const now = await currentCode(store);
  const choose = async (ref: string | undefined): Promise<BaseChoice | undefined> =>
    ref === undefined ? undefined : namedCommit(store, ref, now.snapshot);
  const [base, gold] = await Promise.all([choose(choices.base), choose(choices.gold)]);

  const requested = async (): Promise<Requested> => {
    if (!('id' in target)) return ofCommand(records, root, target, now, choices);
    const check = ledger.check(target.id);
    if (!check) throw new UserError('That check is no longer on record. Run it again.');
    if (!target.renew || check.code === now.code) {
      const kept = target.renew ? { ...check, asked: undefined } : check;
      return ofCheck(records, kept, now, (base ?? gold) !== undefined || kept.asked !== check.asked);
    }
    const line = check.carried || check.command.includes(REDACTED) ? undefined : check.command;
    const run = { cwd: path.join(root, check.directory), env: setups.environmentOf(check.id) };
    const typed = line === undefined ? { line: setups.lineOf(check) } : { line, shell: check.shell };
    return ofCommand(records, root, { ...run, ...typed }, now, { ...choices, isSubset: check.isSubset });
  };
  const { facts, snapshot } = await requested();

  const inherited = facts.code === now.code ? await accounts.inherited(store, now) : {};
  const asked = {
    base: base ?? facts.asked?.base,
    gold: (base ?? gold) ? gold : facts.asked?.gold,
    sides: { ...inherited.asked?.sides, ...facts.asked?.sides, ...choices.sides },
  };
  const taskBase = choices.taskBase ?? inherited.base ?? facts.taskBase;
  ledger.addCheck({ ...facts, asked, taskBase }, snapshot.unstored);
  return facts.id;
}
