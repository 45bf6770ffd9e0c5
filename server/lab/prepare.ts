import { realpathSync } from 'node:fs';
import path from 'node:path';
import { findBase, namedCommit } from '../change/base';
import { loadAll } from '../change/language';
import { splitChange, type SplitRules } from '../change/split';
import { type Change, treeOf } from '../change/tree';
import { findBarrier, type Barrier } from '../platform/barrier';
import { NoCheckError, UserError } from '../platform/errors';
import { relativeInside } from '../platform/paths';
import { grantedAddresses } from '../project/access';
import { readConfig, type Config } from '../project/config';
import { isDotenv } from '../project/private-files';
import { secretsInChange, secretsInSettingsFiles } from '../project/redaction';
import type { Repository } from '../project/repository';
import { takeSnapshot, type Snapshot } from '../project/snapshot';
import { differingPaths, ObjectStore, type FileSet } from '../project/store';
import { findUnwatched, type UnwatchedFiles } from '../project/unwatched';
import type { BaseChoice, ChangedFile, Side } from '../protocol/replay';
import type { ProjectFiles } from '../shell/package-scripts';
import { planCheck, type CheckPlan } from '../shell/plan';
import { describePlan } from '../shell/render';
import { scriptFile } from '../shell/roles';
import { redactLine, redactorFor } from '../shell/secrets';
import { changeTimesOf, dataFilesOf, type ChangeTimes } from './derived';
import { runnersOf, type ReplayLanguage, type ReplaySupport } from './language';
import { projectFilesOf } from './project-files';
import type { Stage } from './runners/runner';
import { settingsFilesOf, surveyBorrowed, type Borrowed } from './sandbox/borrowed';
import { Relocation, spellingsOf } from './sandbox/relocation';
import { isInCi } from './services';

export interface ReplayRequest {
  languages: readonly ReplayLanguage[];
  repository: Repository;
  /** A shell line. */
  command: string;
  /** Where the line starts. Absolute. */
  cwd: string;
  /** The environment that the check ran in. */
  env?: NodeJS.ProcessEnv;
  /** The candidate. Without it, the working tree as it is now. */
  snapshot?: Snapshot;
  /** What was seen of the user's own run. Absent when we did not see it. */
  observed?: { passed?: boolean; duration?: number };
  /** The user's own earlier runs of this check, newest first, each with its tree and the hashes of its lines of output. */
  earlierRuns?: { tree: string; passed?: boolean; printed?: string[] }[];
  /** New scripts that other checks have run and that no code uses. They are no part of the change. */
  scratchScripts?: string[];
  /** A ref, or a choice already made. Without it, the default base. */
  base?: string | BaseChoice;
  gold?: string | BaseChoice;
  sides?: Record<string, Side>;
  /** In place of the working tree's probative.json. */
  config?: Config;
  /** Milliseconds allowed for each run. */
  timeout?: number;
  /** Addresses that this call may use, besides those granted for the clone. They are in their normal spelling. */
  access?: string[];
  /** A hook or the editor queued this replay, and no person asked for it. */
  isUnasked?: boolean;
  /** Allows a replay in stages, which ends once a test backs the change. These files join the first. */
  likelyFiles?: string[];
  lowPriority?: boolean;
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}

/** All that is known of a replay before anything runs. */
export type Replay = Readonly<{
  request: ReplayRequest;
  /** The request's languages, loaded, in their order. */
  supports: ReplaySupport[];
  store: ObjectStore;
  config: Config;
  env: NodeJS.ProcessEnv;
  plan: CheckPlan;
  snapshot: Snapshot;
  candidate: FileSet;
  base: BaseChoice;
  gold?: BaseChoice & { files: FileSet };
  rules: SplitRules;
  split: ChangedFile[];
  change: Change;
  borrowed: Borrowed;
  /** The borrowed files, build output aside, that are newer than the base, each with the file or folder it belongs to. */
  dataFiles: Map<string, string>;
  unwatched: UnwatchedFiles;
  times: ChangeTimes;
  barrier: Barrier | undefined;
  /** The addresses that the user has granted. Undefined for a check that can't be given any, such as a script. */
  grants: string[] | undefined;
  /** Whether the machine's own loopback is open, as it is in CI. */
  opensLoopback: boolean;
  stage?: Stage;
  /** Other absolute paths by which the line or the environment reaches the project. */
  spellings: string[];
  /** The repeated steps, for a person and less secrets. */
  shownCheck: string;
  /** The script that the check runs, when it is one file of the project. */
  scriptFile: string;
  /** Takes out the secrets that the line, the environment and the project's settings hold. */
  redact: (text: string) => string;
}>;

export const changedTreeReason = (step: string): string =>
  `The line also changes the working tree ("${redactLine(step)}"), so the tree as it stands may not be what was tested. Run the check on a line of its own.`;

/** The check in a line that starts in `cwd`, with the project's other spellings resolved. */
export async function planIn(
  languages: readonly ReplayLanguage[],
  root: string,
  command: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  project?: ProjectFiles,
): Promise<{ plan?: CheckPlan; spellings: string[] }> {
  const spellings = spellingsOf(root, [
    command,
    cwd,
    ...['PWD', 'PATH', 'VIRTUAL_ENV', 'PYTHONPATH', 'NODE_PATH'].map((name) => env[name] ?? ''),
  ]);
  const line = spellings.length > 0 ? new Relocation(root, root, spellings).text(command) : command;
  return {
    plan: await planCheck(line, {
      root,
      cwd: realpathSync.native(cwd),
      env,
      project,
      runners: await runnersOf(languages),
    }),
    spellings,
  };
}

function filesNamedBy(plan: CheckPlan, root: string): Set<string> {
  const inputs = plan.steps.map(({ command, directory }) => ({
    directory,
    argv: command.redirects.map(({ target }) => target?.value ?? ''),
  }));
  const names = [...plan.invocations, ...inputs].flatMap(({ argv, directory }) =>
    argv.flatMap(
      (arg) => relativeInside(root, path.resolve(directory, arg.replace(/^--?[\w-]+=|::.*/, ''))) ?? [],
    ),
  );
  return new Set([...names, ...plan.settingsFiles.flatMap((file) => relativeInside(root, file) ?? [])]);
}

function scriptFileOf({ invocations }: CheckPlan, root: string, candidate: FileSet): string {
  const [only, ...others] = invocations;
  const named = only && others.length === 0 ? scriptFile(only.argv) : undefined;
  const file = only && named ? relativeInside(root, path.resolve(only.directory, named)) : undefined;
  return file !== undefined && candidate.has(file) ? file : '';
}

/** The split, and what follows from it, under these rules. */
export async function splitReplay(
  {
    store,
    snapshot,
    candidate,
    base,
    gold,
  }: Pick<Replay, 'store' | 'snapshot' | 'candidate' | 'base'> & { gold?: BaseChoice },
  rules: SplitRules,
): Promise<Pick<Replay, 'rules' | 'split' | 'change' | 'gold'>> {
  const { changes, files } = await splitChange(store, base.commit, snapshot.commit, rules);
  const change = {
    root: store.repository.root,
    base: treeOf(store, files),
    candidate: treeOf(store, candidate),
    production: differingPaths(files, candidate),
  };
  const goldFiles = gold && (await splitChange(store, gold.commit, snapshot.commit, rules)).files;
  return { rules, split: changes, change, gold: gold && goldFiles && { ...gold, files: goldFiles } };
}

export async function prepareReplay(request: ReplayRequest): Promise<Replay> {
  const { languages, repository, command, cwd, env = process.env } = request;
  const { root } = repository;
  const store = new ObjectStore(repository);
  const config = request.config ?? readConfig(root);
  const [snapshot, barrier] = await Promise.all([request.snapshot ?? takeSnapshot(store), findBarrier(env)]);
  const candidate = await store.files(snapshot.commit);
  const { plan, spellings } = await planIn(
    languages,
    root,
    command,
    cwd,
    env,
    projectFilesOf(store, candidate),
  );
  if (!plan)
    throw new NoCheckError(
      `There is no check in "${redactLine(command)}". Steps such as pushes and installs are never repeated; name a test command.`,
    );
  if (relativeInside(root, plan.directory) === undefined) {
    throw new UserError(
      `The check runs in ${plan.directory}, outside this repository. Replay it from the repository that it tests.`,
    );
  }

  const commandFiles = new Set([...filesNamedBy(plan, root), ...(request.scratchScripts ?? [])]);
  const rules = { languages, config, overrides: request.sides, commandFiles };
  const choose = async (choice: string | BaseChoice): Promise<BaseChoice> =>
    typeof choice === 'string' ? namedCommit(store, choice, snapshot) : choice;
  const [unwatched, base, gold] = await Promise.all([
    findUnwatched(store, candidate, snapshot),
    request.base === undefined ? findBase({ store, snapshot, rules }) : choose(request.base),
    request.gold === undefined ? undefined : choose(request.gold),
  ]);
  const states = { store, snapshot, candidate, base };
  const sides = await splitReplay({ ...states, gold }, rules);
  const [times, borrowed] = await Promise.all([
    changeTimesOf(store, base.commit, sides.split),
    surveyBorrowed(languages, root, snapshot.unstored, config.link, [
      ...(snapshot.privateFiles ?? []),
      ...store.removedFrom(snapshot.commit),
    ]),
  ]);
  return {
    ...states,
    ...sides,
    request,
    supports: await loadAll(languages),
    config,
    env,
    plan,
    spellings,
    barrier,
    grants: plan.runsKnownRunner ? [...grantedAddresses(repository), ...(request.access ?? [])] : undefined,
    opensLoopback: isInCi(env) && !request.isUnasked,
    borrowed,
    dataFiles: dataFilesOf(borrowed, times),
    unwatched,
    times,
    shownCheck: redactLine(describePlan(plan, root)),
    scriptFile: scriptFileOf(plan, root, candidate),
    redact: redactorFor(command, env, [
      ...secretsInSettingsFiles(root, [
        ...[...candidate.keys()].filter(isDotenv),
        ...settingsFilesOf(borrowed),
      ]),
      ...secretsInChange(root, sides.split),
    ]),
  };
}
