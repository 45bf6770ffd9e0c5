import { realpathSync } from 'node:fs';
import path from 'node:path';
import { LANGUAGES } from '../languages';
import { CheckService, type EndedRun } from '../checks/service';
import { isAutomatic } from '../checks/settings';
import { messageOf } from '../platform/errors';
import { relativeInside } from '../platform/paths';
import type { Repository } from '../project/repository';
import type { ChangeStatus, CheckSummary } from '../protocol/checks';
import type { ProjectState } from '../protocol/messages';
import { examineChange } from '../review';
import { batched } from './batch';
import { Marks } from './marks';
import type { Session } from './session';
import { uriOf } from './uris';

const LISTED_CHECKS = 30;
/** A record and the progress that follows it come together. */
const LEDGER_BURST_MS = 10;
/** Each look at the tree is a snapshot, and a build or a log can write without pause. */
const FILE_BURST_MS = 700;
/** The files of a git directory that say which commit is checked out. */
const MOVES_HEAD = /^(HEAD|packed-refs|refs\/heads\/.*)$/;

/** A repository in the window: its checks, and what was last said of them. */
export class Project {
  readonly service: CheckService;
  readonly marks: Marks = new Marks(this);
  /** The environment of the last check seen here, which is the best guess for one that is asked for. */
  env?: NodeJS.ProcessEnv;
  checks: CheckSummary[] = [];
  private status?: ChangeStatus;
  /** Why the last look, and the last attempt to record a run, failed. */
  private readonly faults: { look?: string; record?: string } = {};
  private readonly lookSoon: () => void;
  private readonly lookLater: () => void;

  /** `shownRoot` is the root as the editor spells it, which may lead through links. */
  constructor(
    readonly repository: Repository,
    readonly shownRoot: string,
    openedAt: string,
    session: Session,
    private readonly onChange: () => void,
  ) {
    this.service = new CheckService(repository, {
      openedAt,
      followUp: examineChange(LANGUAGES),
      get replayScripts() {
        return session.options.replayScripts;
      },
    });
    this.lookSoon = batched(LEDGER_BURST_MS, () => this.look(), session.logFault);
    this.lookLater = batched(FILE_BURST_MS, () => Promise.resolve(this.lookSoon()), session.logFault);
    this.service.watch(() => this.lookSoon());
  }

  get uri(): string {
    return uriOf(this.shownRoot);
  }

  get state(): ProjectState {
    const { uri: root, status, checks } = this;
    return {
      root,
      name: path.basename(this.shownRoot),
      status,
      checks,
      fault: this.faults.look ?? this.faults.record,
      automatic: isAutomatic(this.repository),
    };
  }

  /** The `/` path from the root, or nothing for a file outside. */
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

  /** Records a run that has ended and queues it, unless it is no check of this repository or there is a `doubt`. */
  async record(run: EndedRun, doubt?: string): Promise<boolean> {
    try {
      const recorded = await this.service.record(run);
      if (!recorded) return false;
      this.env = run.env;
      this.faults.record = undefined;
      if (recorded.wantsReplay && doubt)
        this.service.ledger.setProgress(recorded.id, { state: 'listed', reason: doubt });
      else if (recorded.wantsReplay) this.service.enqueue(recorded.id);
    } catch (error) {
      this.faults.record = `The last check could not be recorded. ${messageOf(error)}`;
      this.onChange();
    }
    return true;
  }

  async look(): Promise<void> {
    try {
      // Until a check is seen there is nothing to say, and the tree is left unread.
      const isUsed = this.service.ledger.checks(1).length > 0;
      const overview = isUsed ? await this.service.overview({ limit: LISTED_CHECKS }) : undefined;
      this.checks = overview?.checks ?? [];
      this.status = overview?.status;
      this.faults.look = undefined;
    } catch (error) {
      this.faults.look = messageOf(error);
    }
    this.onChange();
  }
}

export function realPathOf(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}
