import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mailbox } from '../../agents/mailbox';

const POLL_INTERVAL = 20;

/** What a hook or a shim saw of one command. */
export interface CommandEvent {
  moment: 'start' | 'end';
  line: string;
  cwd: string;
  exitCode?: number;
  /** A shim knows the command's environment. */
  env?: NodeJS.ProcessEnv;
  /** A hook can't wait long. This is the folder of the mailbox for an answer that comes too late. */
  mailbox?: string;
}

/** Carries command events from an agent's processes to the study, and its answers back, through files. */
export class Channel {
  private readonly questions: Mailbox;

  constructor(readonly folder: string) {
    this.questions = new Mailbox(path.join(folder, 'questions'));
  }

  /** Gives up once the attempt is over. */
  async ask(event: CommandEvent): Promise<string> {
    const id = `${Date.now()}-${randomUUID()}`;
    const answers = new Mailbox(path.join(this.folder, id));
    if (existsSync(this.folder)) this.questions.post(id, JSON.stringify({ id, event }));
    while (!answers.has('answer') && existsSync(this.folder)) await sleep(POLL_INTERVAL);
    return answers.take().join('');
  }

  /** Answers until `signal` aborts, and then waits for the answers under way. */
  async serve(answer: (event: CommandEvent) => Promise<string>, signal: AbortSignal): Promise<void> {
    const answering: Promise<void>[] = [];
    for (; !signal.aborted; await sleep(POLL_INTERVAL)) {
      for (const question of this.questions.take()) {
        const { id, event } = JSON.parse(question) as { id: string; event: CommandEvent };
        const reply = (text: string): void => new Mailbox(path.join(this.folder, id)).post('answer', text);
        // The agent goes on whatever becomes of us.
        answering.push(answer(event).then(reply, () => reply('')));
      }
    }
    await Promise.all(answering);
  }
}
