// The gate finds a base and commands, and replays them. It records what it learns, and the assessment is the one that
// every surface shows.
import { assess } from '../../assess';
import { findBase } from '../../change/base';
import { changesProduction } from '../../change/split';
import { treeOf } from '../../change/tree';
import type { ReplayRequest } from '../../lab/prepare';
import { LANGUAGES } from '../../languages';
import { log } from '../../platform/log';
import type { FailLevel } from '../../project/config';
import type { Repository } from '../../project/repository';
import type { Assessment } from '../../protocol/account';
import type { ReplayReport } from '../../protocol/replay';
import { investigate } from '../../questions';
import { hasWorked } from '../../questions/verdict/old-failures';
import { redactLine } from '../../shell/secrets';
import { noteGateBase, rulesOf } from '../account/base';
import { configAt } from '../account/declarations';
import { addNotes } from '../account/notes';
import { currentCode } from '../code-state';
import { apartFromUserRuns } from '../running';
import { conclusionOf } from '../sentences';
import { CheckService } from '../service';
import { isAutomatic } from '../settings';
import { commandsFor, type GateCommand } from './commands';
import { recordReplay } from './record';
import { replayCommands, type GateReplay } from './replays';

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

export interface GateReport extends Assessment {
  summary: string;
  /** The gate's replay that says most. Absent when there was nothing to run. */
  replay?: ReplayReport;
  /** Where its command was found, if nobody gave it. */
  guessedFrom?: string;
  /** The gate is set never to fail. */
  isAdvice: boolean;
}

const BY_FLAG = { reason: 'behaviour is to stay the same', source: '--refactor' };

/** Judges the working tree against the base: its tests by replay, and its new lines for what doesn't exist. */
export async function runGate(request: GateRequest): Promise<GateReport> {
  const { repository, check, offline, env = process.env, onProgress, timeout, access } = request;
  const service = new CheckService(repository);
  const { accounts, ledger } = service;
  const store = service.newStore();
  const now = await currentCode(store);
  const { snapshot } = now;
  const base = await findBase(
    { store, snapshot, rules: rulesOf(store, {}) },
    { ref: request.base, branch: { env } },
  );
  log('gate', `The base is ${base.label}. ${base.why}`);
  const config = await configAt(store, base.commit);
  const {
    files: changes,
    tests: written,
    packageLists,
  } = await accounts.changeBetween(store, base.commit, snapshot.commit);
  if (changes.some((file) => changesProduction(file) || file.mayBeRead)) noteGateBase(ledger, now, base);
  const testFiles = [...new Set(written.flatMap(({ file, isPartOfName }) => (isPartOfName ? [] : file)))];
  const cwd = check?.cwd ?? repository.root;
  const sides = accounts.movedByUser(now);
  const question = { base, failOn: request.failOn, ignoresWorkUnderWay: true };
  const own = new Map<string, GateReplay>();

  /** The latest report of the replay that is under way, for when the gate is interrupted. */
  let unfinished: GateReplay | undefined;

  const replay = async (asked: GateCommand): Promise<ReplayReport> => {
    const { line: command, source, isSubset } = asked;
    onProgress?.(`Replaying ${redactLine(command)}${source ? `, from ${source}` : ''}`);
    const facts = {
      repository,
      command,
      cwd,
      env,
      snapshot,
      base,
      sides,
      config,
      onProgress,
      timeout,
      access,
    };
    // A test that was left out might kill a mutant.
    const search = request.searches ? 'asked' : isSubset ? 'off' : undefined;
    const questions = { examine: { search }, isGuess: source !== undefined } as const;
    await apartFromUserRuns(request, async (signal) => {
      for await (const report of investigate({ ...facts, signal, languages: LANGUAGES }, questions))
        unfinished = { command: asked, report };
    });
    const report = unfinished?.report;
    unfinished = undefined;
    if (!report) throw new Error('The replay ended without a report.');
    return report;
  };
  const keep = async ({ command, report }: GateReplay): Promise<void> => {
    const more = { asked: { base, sides }, isSubset: command.isSubset, guessedFrom: command.source };
    own.set(await recordReplay(repository, now, cwd, report, more), { command, report });
  };
  const account = async (): Promise<Assessment['account']> => {
    const facts = await accounts.gather(store, now, question);
    return assess({ ...facts, declarations: undefined, checks: facts.checks.filter(({ id }) => own.has(id)) })
      .account;
  };

  const trees = {
    base: treeOf(store, await store.files(base.commit)),
    candidate: treeOf(store, await store.files(snapshot.commit)),
  };
  const commands = check
    ? [{ line: check.command }]
    : await commandsFor({ store, trees, changes, packageLists, config, env }, testFiles);
  await Promise.all([
    commands && replayCommands(commands, testFiles, { root: repository.root, replay, keep, account }),
    service
      .lookUpDependencies(now, base, { offline, env, signal: request.signal })
      .catch((error: unknown) => {
        // An interrupted gate waits for its replay to end, so that it can print what that has found.
        if (!request.signal?.aborted) throw error;
      }),
  ]).catch(async (error: unknown) => {
    if (!request.signal?.aborted) throw error;
    if (unfinished && (!unfinished.command.source || hasWorked(unfinished.report))) await keep(unfinished);
  });
  const gate = {
    refactor: request.isRefactor ? BY_FLAG : undefined,
    lacksCommand: own.size === 0 && !request.signal?.aborted,
  };
  addNotes(ledger, now.code, base.commit, { gate });
  // A run of the user's that failed on this code may have been a mistyped command. Only its replay can tell.
  request.signal?.addEventListener('abort', () => void service.dispose());
  if (own.size > 0 && isAutomatic(repository) && !request.signal?.aborted) service.explainFailures(now.code);
  await service.idle();

  const wasInterrupted = request.signal?.aborted;
  const assessment = await accounts.read(store, now, { ...question, wasInterrupted });
  const main = own.get(assessment.account.checkId ?? '') ?? [...own.values()].at(-1);
  const isAdvice = (request.failOn ?? config.failOn) === 'never' && !wasInterrupted;
  const advice =
    isAdvice && assessment.outcome !== 'passed' ? ' This is advice only: the gate is set never to fail.' : '';
  const summary = conclusionOf(assessment) + advice;
  log('gate', `${assessment.outcome}: ${summary}`);
  return { ...assessment, summary, replay: main?.report, guessedFrom: main?.command.source, isAdvice };
}
