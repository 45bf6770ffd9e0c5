import { realpathSync } from 'node:fs';
import path from 'node:path';
import QuickLRU from 'quick-lru';
import { surveyAgents } from '../agents/connect/survey';
import { recentTasks } from '../checks/task-summary';
import { briefOf } from '../checks/sentences';
import type { CodeState } from '../checks/code-state';
import { CheckService, type EndedRun, type Run } from '../checks/service';
import { isAutomatic } from '../checks/settings';
import { projectTestCommand } from '../checks/suggestions';
import { availableProtection } from '../platform/barrier';
import { messageOf } from '../platform/errors';
import { relativeInside } from '../platform/paths';
import { allowsWithoutBarrier } from '../project/access';
import { readConfig } from '../project/config';
import { git } from '../project/git';
import type { Repository } from '../project/repository';
import type { Assessment, TaskSummary } from '../protocol/account';
import type { CheckSummary } from '../protocol/checks';
import type { AgentState, ProjectState } from '../protocol/messages';
import type { PlacedAccount } from './marks';
import type { EditorSession } from './session';
import { projectEnvironment } from './terminals';
import { affectsTests } from './unsaved';
import { uriOf } from './uris';

export const LISTED_CHECKS = 30;
const TEXTS_HELD = 20;
/** A check and its first progress are written to the ledger in quick succession. */
const LEDGER_BURST_MS = 10;
/** Each look at the tree is a snapshot, and a build or a log can write without pause. */
const FILE_BURST_MS = 700;
/** The files of a git directory that say which commit is checked out. */
const MOVES_HEAD = /^(HEAD|packed-refs|refs\/heads\/.*)$/;

/** A repository in the window: its checks, and their state when it was last read. */
export class OpenProject {
  readonly service: CheckService;
  checks: CheckSummary[] = [];
  /** The account of the code as it is saved. */
  present?: PlacedAccount & Assessment;
  private agents: AgentState[] = [];
  private tasks: TaskSummary[] = [];
  private now?: CodeState;
  private switchedAt = 0;
  private withoutBarrier: ProjectState['withoutBarrier'];
  private earlier?: { version: string; account: Promise<PlacedAccount | undefined> };
  private readonly texts = new QuickLRU<string, Promise<string>>({ maxSize: TEXTS_HELD });
  /** Why the last look, and the last attempt to record a run, failed. */
  private readonly faults: { look?: string; record?: string } = {};
  private readonly lookSoon: () => void;
  private readonly lookLater: () => void;

  /** `shownRoot` is the root as the editor spells it, which may lead through links. */
  constructor(
    readonly repository: Repository,
    readonly shownRoot: string,
    openedAt: string,
    private readonly session: EditorSession,
    private readonly onChange: () => void,
  ) {
    this.service = new CheckService(repository, { openedAt, examine: {} });
    this.lookSoon = session.work.batched(LEDGER_BURST_MS, () => this.look());
    this.lookLater = session.work.batched(FILE_BURST_MS, () => this.lookSoon());
    this.service.watch(() => this.lookSoon());
  }

  get uri(): string {
    return uriOf(this.shownRoot);
  }

  get state(): ProjectState {
    const { uri: root, present, checks } = this;
    return {
      root,
      name: path.basename(this.shownRoot),
      account: present && briefOf(present),
      unsaved: this.hasUnsavedCode,
      checks,
      fault: this.faults.look ?? this.faults.record,
      automatic: isAutomatic(this.repository) && (this.withoutBarrier ?? 'allowed') === 'allowed',
      withoutBarrier: this.withoutBarrier,
      agents: this.agents,
      tasks: this.tasks,
    };
  }

  /** The path from the root, with `/`. Returns undefined for a file outside the repository. */
  inner(file: string): string | undefined {
    return relativeInside(this.shownRoot, file) ?? relativeInside(this.repository.root, realPathOf(file));
  }

  /** Without a list, anything may have changed. */
  filesChanged(files?: string[]): void {
    const matters = (file: string): boolean => {
      const inner = relativeInside(this.shownRoot, file);
      return (
        inner !== undefined && (!inner.startsWith('.git/') || MOVES_HEAD.test(inner.slice('.git/'.length)))
      );
    };
    if (files?.some(matters) ?? true) this.lookLater();
  }

  /** The line, run at the root, for all the tests. The project in the folder `near` comes before the root's. */
  async testCommand(near = this.shownRoot): Promise<string | undefined> {
    const { root } = this.repository;
    return readConfig(root).command ?? projectTestCommand(root, path.join(root, this.inner(near) ?? ''));
  }

  /** A line that no terminal ran, with the environment of the last check. */
  async runAtRoot(line: string): Promise<Run> {
    const { root } = this.repository;
    return {
      line,
      cwd: root,
      env: this.service.setups.lastEnvironment() ?? (await projectEnvironment(root)),
    };
  }

  /** Records a run that has ended and queues it, unless it is no check of this repository. */
  async record(run: EndedRun): Promise<boolean> {
    try {
      if (!(await this.service.ended(run))) return false;
      this.faults.record = undefined;
    } catch (error) {
      this.faults.record = `The last check could not be recorded. ${messageOf(error)}`;
      this.onChange();
    }
    return true;
  }

  async look(): Promise<void> {
    try {
      this.agents = surveyAgents(this.repository);
      this.tasks = recentTasks(this.service.ledger);
      this.withoutBarrier = await choiceWithoutBarrier(this.repository);
      // The working tree is not read until the first check has been seen.
      const isUsed = this.service.ledger.checks(1).length > 0;
      const overview = isUsed ? await this.service.overview({ limit: LISTED_CHECKS }) : undefined;
      this.switchedAt = isUsed ? await lastBranchSwitch(this.repository) : 0;
      this.checks = overview?.checks ?? [];
      this.now = overview?.now;
      this.present = overview && { ...overview, snapshot: overview.now.snapshot.commit };
      this.service.accounts.keepOnly(overview?.now.code);
      this.faults.look = undefined;
    } catch (error) {
      this.faults.look = messageOf(error);
    }
    this.onChange();
  }

  get hasUnsavedCode(): boolean {
    const { now, session } = this;
    const files = [...session.unsavedFiles].flatMap((file) => this.inner(file) ?? []);
    return now !== undefined && files.some((file) => affectsTests(file, now.snapshot));
  }

  /** The account of the code that was judged last before the present code, since the branch was checked out. */
  earlierAccount(): Promise<PlacedAccount | undefined> {
    const { ledger, accounts, newStore } = this.service;
    const check = ledger
      .checks(LISTED_CHECKS)
      .filter(({ snapshot }) => snapshot.takenAt >= this.switchedAt)
      .find(
        ({ code, verdict, obstacle, asked }) =>
          code !== this.now?.code && verdict && !obstacle && !asked?.base,
      );
    const version = `${check?.id} ${check?.reportedAt}`;
    if (check && this.earlier?.version !== version) {
      const reading = accounts.read(newStore(), { snapshot: ledger.snapshotOf(check), code: check.code });
      const placed = reading.then(({ account }) => ({ account, snapshot: check.snapshot.commit }));
      // Its snapshot may have been cleared away.
      this.earlier = { version, account: placed.catch(() => undefined) };
    }
    return (check && this.earlier?.account) ?? Promise.resolve(undefined);
  }

  textAt(snapshot: string, file: string): Promise<string> {
    const key = `${snapshot} ${file}`;
    const text =
      this.texts.get(key) ??
      this.service.fileAt(snapshot, file).then(
        (found) => found ?? '',
        () => '',
      );
    this.texts.set(key, text);
    return text;
  }
}

/** When HEAD last moved to another branch, in milliseconds, or 0. Git records seconds, so this is rounded up. */
async function lastBranchSwitch({ root }: Repository): Promise<number> {
  const newest = ['log', '--walk-reflogs', '--grep-reflog=^checkout: moving from', '--max-count=1'];
  const entry = await git(
    root,
    [...newest, '--no-show-signature', '--date=unix', '--format=%gd', 'HEAD', '--'],
    { accept: [128] },
  );
  const seconds = /\{(\d+)\}/.exec(entry)?.[1];
  return seconds ? (Number(seconds) + 1) * 1000 : 0;
}

async function choiceWithoutBarrier(repository: Repository): Promise<ProjectState['withoutBarrier']> {
  if ((await availableProtection()).canIsolate) return undefined;
  const isAllowed = allowsWithoutBarrier(repository);
  if (isAllowed === undefined) return 'unasked';
  return isAllowed ? 'allowed' : 'declined';
}

export function realPathOf(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}
