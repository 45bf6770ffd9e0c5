import { LANGUAGES } from '../../languages';
import { relativeInside } from '../../platform/paths';
import { CONFIG_FILE, parseConfig } from '../../project/config';
import type { Repository } from '../../project/repository';
import { ObjectStore } from '../../project/store';
import type { ChangedFile, ReplayReport } from '../../protocol/replay';
import { backsChange } from '../../protocol/verdicts';
import { replayCheck, type ReplayRequest } from '../../replay';
import { changesProduction } from '../../replay/split';
import { ControlCoverage, examineChange, reviewSyntax } from '../../review';
import { currentCode } from '../code-state';
import { gateBase } from './base';
import { allTestsCommand, changedTestsCommand, changedTestSide } from './commands';
import { decide, type GateReport } from './decision';
import { changedDependencies } from './dependencies';
import { recordReplay } from './record';
import { changesToProve } from './substance';

export interface GateRequest extends Pick<ReplayRequest, 'signal' | 'onProgress' | 'timeout'> {
  repository: Repository;
  /** A shell line, and the folder where it starts. Without it the gate picks the tests. */
  check?: { command: string; cwd: string };
  base?: string;
  isRefactor?: boolean;
  offline?: boolean;
  env?: NodeJS.ProcessEnv;
}

type Replayer = (command: string) => Promise<ReplayReport>;

/** Picked files may run badly outside the project's own script, and a changed fixture may belong to any test. */
function needsAllTests({ verdict, tests }: ReplayReport, changes: ChangedFile[]): boolean {
  if (backsChange(verdict) || verdict === 'flaky') return false;
  const ran = new Set(tests.map(({ file }) => file));
  return verdict !== 'guard' || changedTestSide(changes).some((file) => !ran.has(file));
}

/** The changed tests; and all of them when none changed, when those settle nothing, or to guard a refactor. */
async function replayPicked(
  root: string,
  changes: ChangedFile[],
  isRefactor: boolean,
  replay: Replayer,
): Promise<ReplayReport | undefined> {
  const all = await allTestsCommand(root, changes);
  const changed = await changedTestsCommand(root, changes);
  const first = isRefactor ? (all ?? changed) : (changed ?? all);
  if (!first) return undefined;
  const report = await replay(first);
  if (!all || all === first || !needsAllTests(report, changes)) return report;

  const wider = await replay(all);
  const ran = new Set(wider.tests.map(({ file }) => file));
  const hidesFailure = report.tests.some(({ verdict, file }) => verdict === 'failing' && !ran.has(file));
  return hidesFailure || wider.verdict === 'inconclusive' || wider.verdict === 'no-tests' ? report : wider;
}

/** Judges the working tree against the base: its tests by replay, and its new lines for what doesn't exist. */
export async function runGate(request: GateRequest): Promise<GateReport> {
  const { repository, check, isRefactor = false, offline = false, env = process.env } = request;
  const store = new ObjectStore(repository);
  const now = await currentCode(store);
  const { snapshot } = now;
  const base = await gateBase(store, snapshot, request.base, env);
  // From the base, so that a change cannot loosen its own gate.
  const config = parseConfig(await store.text(await store.files(base.commit), CONFIG_FILE));
  const changes = await changesToProve(store, base.commit, snapshot.commit, config);

  const { signal, onProgress, timeout } = request;
  const cwd = check?.cwd ?? repository.root;
  const replayLine: Replayer = (command) => {
    const coverage = new ControlCoverage(LANGUAGES);
    const facts = { repository, command, cwd, env, snapshot, base, config, signal, onProgress, timeout };
    return replayCheck(
      { ...facts, languages: LANGUAGES, instrumentControl: coverage.instrumentFor },
      examineChange(LANGUAGES, { coverage }),
    );
  };
  const change = { base: base.commit, candidate: snapshot.commit, files: changes };
  const [replay, dependencies] = await Promise.all([
    check ? replayLine(check.command) : replayPicked(repository.root, changes, isRefactor, replayLine),
    changedDependencies(store, change, { config, offline, env }),
  ]);
  if (replay) recordReplay(repository, now, relativeInside(repository.root, cwd) ?? '', replay);

  const reviewed = replay?.examination
    ? replay.findings
    : await reviewSyntax(LANGUAGES, store, base.commit, snapshot.commit, config);
  // The replay may have moved files to the test side, such as a new script that the command runs.
  const movedToTests = new Set(replay?.split.filter(({ side }) => side === 'test').map(({ path }) => path));
  return decide({
    base,
    changesProduction: changes.some((file) => changesProduction(file) && !movedToTests.has(file.path)),
    isRefactor,
    replay,
    findings: [...dependencies, ...reviewed],
  });
}
