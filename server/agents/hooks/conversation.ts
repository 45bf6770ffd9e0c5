import { taskBase, type TaskStart } from '../../change/base/task';
import { CheckService } from '../../checks/service';
import { noteActiveTask } from '../../checks/account/base';
import type { CodeState } from '../../checks/code-state';
import type { Check } from '../../ledger/records';
import type { Repository } from '../../project/repository';
import { ObjectStore } from '../../project/store';
import type { Assessment, DeclaredRefactor } from '../../protocol/account';
import type { BaseChoice } from '../../protocol/replay';

/** Where things stood at the last prompt or stop. */
export interface Mark {
  commit: string;
  head: string;
  branch: string;
  at: number;
}

export interface Task extends TaskStart {
  mark?: Mark;
  /** When it began, and the first line of the prompt that began it. */
  title?: { at: number; prompt: string };
  promptedAt?: number;
  refactor?: DeclaredRefactor;
  /** It was held for want of evidence, which happens once a task. */
  wasAskedForEvidence?: boolean;
  /** The roots of other work trees that it has worked in since its last prompt. */
  elsewhere?: string[];
  /** The change had evidence at the last stop. */
  wasBacked?: boolean;
  /** The agent was held at its last stop, and so is let through at the next. */
  isHeld?: boolean;
  /** How often this session has been held. */
  holds?: number;
}

/** One conversation of one agent in one repository. What it remembers lies in the ledger's notes. */
export class Conversation {
  readonly service: CheckService;
  readonly store: ObjectStore;

  constructor(
    readonly repository: Repository,
    readonly id: string,
  ) {
    this.service = new CheckService(repository);
    this.store = new ObjectStore(repository);
  }

  recall<T>(topic: string): T | undefined {
    return this.service.ledger.note<T>(`agent:${this.id}:${topic}`);
  }

  remember(topic: string, value: unknown): void {
    this.service.ledger.setNote(`agent:${this.id}:${topic}`, value);
  }

  get task(): Task {
    return this.recall<Task>('task') ?? {};
  }

  updateTask(changes: Task): void {
    this.remember('task', { ...this.task, ...changes });
  }

  private editorsOf(file: string): Record<string, number> {
    return this.service.ledger.note<Record<string, number>>(`editors:${file}`) ?? {};
  }

  noteEdit(file: string): void {
    const latest = Object.entries(this.editorsOf(file))
      .sort(([, a], [, b]) => b - a)
      .slice(0, 4);
    this.service.ledger.setNote(`editors:${file}`, { ...Object.fromEntries(latest), [this.id]: Date.now() });
  }

  /** Whether another agent in the same work tree, and not this one, has edited the file since that time. */
  isAnothersEdit(file: string, since: number): boolean {
    const editors = Object.entries(this.editorsOf(file)).filter(([, at]) => at >= since);
    return editors.length > 0 && editors.every(([id]) => id !== this.id);
  }

  /** This agent's checks and the user's. Those of another agent belong to another task. */
  checks(): Check[] {
    return this.service.ledger.recentChecks().filter(({ session = this.id }) => session === this.id);
  }

  base(): Promise<BaseChoice | undefined> {
    return taskBase(this.store, this.task);
  }

  assessment(now: CodeState, base: BaseChoice | undefined): Promise<Assessment> {
    return this.service.accounts.read(this.store, now, { base, task: this.task });
  }

  /** The same conversation in another work tree, which its stop will look at too. */
  reachInto(repository: Repository): Conversation {
    if (repository.root === this.repository.root) return this;
    const { elsewhere = [] } = this.task;
    if (!elsewhere.includes(repository.root)) this.updateTask({ elsewhere: [...elsewhere, repository.root] });
    return new Conversation(repository, this.id);
  }

  /** Lets the editor and the CLI judge the code against the same base. */
  shareTask(stoppedOn?: CodeState): void {
    const { base, mark, refactor } = this.task;
    if (base && mark)
      noteActiveTask(this.service.ledger, {
        base,
        refactor,
        branch: mark.branch,
        at: mark.at,
        stoppedOn: stoppedOn?.code,
      });
  }
}
