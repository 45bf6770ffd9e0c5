import { findBase } from '../../change/base';
import { changesToProve } from '../../change/nothing-to-prove';
import { changesProduction, withReplayedRoles } from '../../change/split';
import { treeOf } from '../../change/tree';
import type { ReplayRequest } from '../../lab/prepare';
import { LANGUAGES } from '../../languages';
import { Ledger } from '../../ledger/ledger';
import { log } from '../../platform/log';
import { relativeInside } from '../../platform/paths';
import type { Repository } from '../../project/repository';
import { ObjectStore } from '../../project/store';
import { neededAccess } from '../../protocol/access';
import type { Account, Declarations } from '../../protocol/account';
import type { Finding } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import { reviewSyntax, replayCheck } from '../../questions';
import { redactLine } from '../../shell/secrets';
import { accountOf, checkOfReport } from '../account';
import { noteGateBase, rulesOf } from '../account/base';
import { changedTests } from '../account/changed-tests';
import { configAt, declarationsOf } from '../account/declarations';
import type { CheckOfCode } from '../account/facts';
import { currentCode } from '../code-state';
import { apartFromUserRuns } from '../running';
import { commandsFor, type GateCommand } from './commands';
import { decide, type FailLevel, type GateReport } from './decision';
import { changedDependencies } from './dependencies';
import { recordReplay } from './record';
import { replayCommands, type GateReplays } from './replays';

export interface GateRequest extends Pick<ReplayRequest, 'signal' | 'onProgress' | 'timeout' | 'access'> {
  repository: Repository;
  /** A shell line, and the folder where it starts. Without it the gate finds the project's own. */
  check?: { command: string; cwd: string };
  base?: string;
  isRefactor?: boolean;
  failOn?: FailLevel;
  /** A longer search for witnesses and mutants, also where there is no barrier. */
  searches?: boolean;
  offline?: boolean;
  env?: NodeJS.ProcessEnv;
}

const BY_FLAG = { reason: 'behaviour is to stay the same', source: '--refactor' };

/** Judges the working tree against the base: its tests by replay, and its new lines for what doesn't exist. */
export async function runGate(request: GateRequest): Promise<GateReport> {
  const { repository, check, offline = false, env = process.env, onProgress, timeout, access } = request;
  const store = new ObjectStore(repository);
  const now = await currentCode(store);
  const { snapshot } = now;
  const base = await findBase(
    { store, snapshot, rules: rulesOf(store, {}) },
    { ref: request.base, branch: { env } },
  );
  log('gate', `The base is ${base.label}. ${base.why}`);
  const config = await configAt(store, base.commit);
  const changes = await changesToProve(store, base.commit, snapshot.commit, rulesOf(store, config));
  if (changes.some((file) => changesProduction(file) || file.mayBeRead))
    noteGateBase(new Ledger(repository), now, base);
  const written = await changedTests(store, base.commit, snapshot.commit, changes);
  const testFiles = [...new Set(written.flatMap(({ file, isPartOfName }) => (isPartOfName ? [] : file)))];
  const cwd = check?.cwd ?? repository.root;

  const replayOnce = (
    { line: command, source, isSubset }: GateCommand,
    signal?: AbortSignal,
  ): Promise<ReplayReport> => {
    // A test that was left out might kill a mutant.
    const search = request.searches ? 'asked' : isSubset ? 'off' : undefined;
    onProgress?.(`Replaying ${redactLine(command)}${source ? `, from ${source}` : ''}`);
    const facts = {
      repository,
      command,
      cwd,
      env,
      snapshot,
      base,
      config,
      signal,
      onProgress,
      timeout,
      access,
    };
    return replayCheck(
      { ...facts, languages: LANGUAGES },
      { examine: { search }, isGuess: source !== undefined },
    );
  };
  const replay = (command: GateCommand): Promise<ReplayReport> =>
    apartFromUserRuns(request, (signal) => replayOnce(command, signal));
  const accountWith = (checks: CheckOfCode[], findings?: Finding[], declarations?: Declarations): Account => {
    const splits = checks.map(({ report }) => report?.split ?? []);
    const hasChange = withReplayedRoles(changes, splits).some(changesProduction);
    return accountOf({ base, hasChange, changedTests: written, checks, findings, declarations });
  };
  const replayAll = async (): Promise<GateReplays> => {
    const trees = {
      base: treeOf(store, await store.files(base.commit)),
      candidate: treeOf(store, await store.files(snapshot.commit)),
    };
    const commands = check
      ? [{ line: check.command }]
      : await commandsFor({ store, trees, changes, config, env }, testFiles);
    if (!commands) return { checks: [], duds: [] };
    return replayCommands(commands, testFiles, { root: repository.root, replay, accountOf: accountWith });
  };

  const [{ checks, duds, guess }, dependencies] = await Promise.all([
    replayAll(),
    changedDependencies(
      store,
      { base: base.commit, candidate: snapshot.commit, files: changes },
      { config, offline, env },
    ),
  ]);
  for (const { report, isSubset } of checks.toReversed())
    if (report)
      recordReplay(repository, now, relativeInside(repository.root, cwd) ?? '', report, true, isSubset);

  // A command that ran no test shows that there is none only if no other failed to start.
  const dud =
    checks.length > 0
      ? undefined
      : (duds.find(({ report }) => neededAccess(report).length > 0) ??
        duds.find(({ report }) => report.verdict !== 'no-tests') ??
        duds[0]);
  const known = dud ? [checkOfReport(dud.report, 'guess')] : checks;
  const isExamined = known.some(({ report }) => report?.examination);
  const findings = [
    ...dependencies,
    ...(isExamined ? [] : await reviewSyntax(LANGUAGES, store, base.commit, snapshot.commit, config)),
  ];
  const files = [...findings, ...known.flatMap(({ report }) => report?.findings ?? [])].map(
    ({ file }) => file,
  );
  const declarations = await declarationsOf(
    store,
    base.commit,
    snapshot,
    files,
    request.isRefactor ? BY_FLAG : undefined,
  );
  const account = accountWith(known, findings, declarations);
  const report = decide({
    account,
    replay: (known.find(({ id }) => id === account.checkId) ?? known[0])?.report,
    guessedFrom: (dud?.command ?? guess)?.source,
    isDud: dud && dud.report.verdict !== 'no-tests',
    failOn: request.failOn ?? config.failOn,
  });
  log('gate', `${report.outcome}: ${report.summary}`);
  return report;
}
