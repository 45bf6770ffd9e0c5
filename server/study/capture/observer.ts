import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { replayFeedback, SIGNATURE } from '../../agents/feedback';
import { Mailbox } from '../../agents/mailbox';
import { changesProduction } from '../../change/split';
import { CheckService } from '../../checks/service';
import { type ReplayRequest, planIn } from '../../lab/prepare';
import { LANGUAGES } from '../../languages';
import { relativeInside } from '../../platform/paths';
import { Folders } from '../../project/folders';
import type { Snapshot } from '../../project/snapshot';
import type { ChangedFile } from '../../protocol/replay';
import { scriptFile } from '../../shell/roles';
import type { Checkout } from '../checkout';
import type { Arm } from '../records';
import type { Channel, CommandEvent } from './channel';

const REMINDER = `${SIGNATURE}: a passing test is evidence for a fix only if it fails without the fix.`;
/** Agents give a hook 30 s. */
const HOOK_PATIENCE = 20_000;

export interface CapturedCheck {
  request: Required<Pick<ReplayRequest, 'command' | 'cwd' | 'env' | 'snapshot' | 'observed'>>;
  feedback?: string;
}

/** An edit of production code that was there. A new file alone is more often a scratch script. */
export const isRealEdit = (change: ChangedFile): boolean =>
  changesProduction(change) && change.status !== 'added';

/** Collects the checks that an agent runs on edited code, and answers each as its arm demands. It knows no gold fix. */
export class Observer {
  readonly checks: CapturedCheck[] = [];
  private readonly service: CheckService;
  private readonly startedIn = new Map<string, string>();
  private readonly ending = new AbortController();
  private readonly replays: Promise<unknown>[] = [];

  constructor(
    private readonly checkout: Checkout,
    private readonly arm: Arm,
  ) {
    this.service = new CheckService(checkout.store.repository);
  }

  /** Serves the channel for as long as the agent runs. */
  async watch<T>(channel: Channel, agent: Promise<T>): Promise<T> {
    const answer = (event: CommandEvent): Promise<string> =>
      event.moment === 'start' ? this.onStart(event) : this.onEnd(event);
    const serving = channel.serve(answer, this.ending.signal);
    try {
      return await agent;
    } finally {
      this.ending.abort();
      await serving;
      await Promise.allSettled(this.replays);
    }
  }

  private async isEdited(snapshot: Snapshot): Promise<boolean> {
    return (await this.checkout.changesIn(snapshot)).some(isRealEdit);
  }

  /** A shim also sees the agent's own program and every tool written in Python or JavaScript, and never sees input. */
  private async isRepeatable({ line, cwd, env = {} }: CommandEvent): Promise<boolean> {
    const { root } = this.checkout;
    const { plan } = await planIn(LANGUAGES, root, line, cwd, env);
    if (plan?.kind !== 'script') return plan?.kind === 'tests';
    const argv = plan.invocations[0]?.argv ?? [];
    const script = scriptFile(argv);
    if (script === undefined) return argv.some((arg) => /^(-[ce]|--eval)$/.test(arg));
    const file = relativeInside(root, path.resolve(cwd, script));
    return file !== undefined && !new Folders(LANGUAGES).isInstalled(file);
  }

  /** Any answer but an empty one tells a shim to report the command's end. */
  private async onStart(event: CommandEvent): Promise<string> {
    const { line, cwd, mailbox } = event;
    const isShim = mailbox === undefined;
    if (
      isShim &&
      !((await this.isRepeatable(event)) && (await this.isEdited(await this.checkout.snapshot())))
    )
      return '';
    // An agent whose shell keeps its folder reports afterwards where the line ended, not where it began.
    this.startedIn.set(line, cwd);
    return (await this.service.started(event)) ? 'check' : '';
  }

  private async onEnd({ line, exitCode, mailbox, ...seen }: CommandEvent): Promise<string> {
    const { ledger } = this.service;
    const { cwd, env } = { cwd: this.startedIn.get(line) ?? seen.cwd, env: seen.env ?? this.checkout.env };
    this.startedIn.delete(line);
    const recorded = await this.service.record({ line, cwd, env, exitCode, source: 'study' });
    const facts = recorded && ledger.check(recorded.id);
    const snapshot = facts && ledger.snapshotOf(facts);
    if (!facts || facts.isInterrupted || facts.neverStarted || !snapshot || !(await this.isEdited(snapshot)))
      return '';

    const { passed, duration } = facts;
    const check = { request: { command: line, cwd, env, snapshot, observed: { passed, duration } } };
    this.checks.push(check);
    const feedback = this.feedbackOn(check);
    this.replays.push(feedback);
    if (mailbox === undefined) return feedback;
    const inTime = await Promise.race([feedback, sleep(HOOK_PATIENCE, undefined, { ref: false })]);
    if (inTime === undefined) {
      const late = feedback.then((text) => new Mailbox(mailbox).post(facts.id, text));
      this.replays.push(late.catch(() => undefined));
    }
    return inTime ?? '';
  }

  private async feedbackOn(check: CapturedCheck): Promise<string> {
    if (this.arm === 'none' || check.request.observed.passed === false) return '';
    check.feedback =
      this.arm === 'reminder'
        ? REMINDER
        : replayFeedback(await this.checkout.replay({ ...check.request, signal: this.ending.signal }));
    return check.feedback;
  }
}
