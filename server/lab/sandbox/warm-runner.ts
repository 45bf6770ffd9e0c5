import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText, writeAtomically } from '../../platform/files';
import { startShell, type RunningShell, type ShellResult, type ShellRun } from '../../platform/process';
import type { RerunRequest } from '../runners/events';

const POLL_INTERVAL = 5;
const TIME_TO_EXIT = 2000;

/** A check whose runner is invited to stay after its run, and to run again. Where it does not, it ends as any other. */
export class WarmRunner {
  isAlive = true;
  private readonly folder: string;
  private readonly shell: RunningShell;
  private runs = 0;

  constructor(
    run: ShellRun,
    readonly scratch: string,
  ) {
    this.folder = path.join(scratch, 'warm');
    mkdirSync(this.folder);
    this.shell = startShell(run);
    void this.shell.ended.catch(() => undefined).then(() => (this.isAlive = false));
  }

  /** Waits for the run under way. */
  async result(): Promise<ShellResult> {
    for (; this.isAlive; await sleep(POLL_INTERVAL)) {
      const status = readText(path.join(this.folder, `${this.runs}.ended`));
      if (status) return { ...this.shell.lap(Infinity), exitCode: Number(status), timedOut: false };
    }
    return this.shell.ended;
  }

  /** `changed` files are absolute. */
  rerun(changed: string[], deadline: number): Promise<ShellResult> {
    this.ask({ changed }, deadline);
    return this.result();
  }

  async end(): Promise<void> {
    if (this.isAlive) this.ask({}, TIME_TO_EXIT);
    await this.shell.ended.catch(() => undefined);
  }

  private ask(request: RerunRequest, deadline: number): void {
    this.shell.lap(deadline);
    writeAtomically(path.join(this.folder, `${this.runs}.next`), JSON.stringify(request));
    this.runs += 1;
  }
}
