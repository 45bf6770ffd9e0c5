import QuickLRU from 'quick-lru';
import { withVariables } from '../platform/system';
import type { Ledger } from '../ledger/ledger';
import type { CheckFacts } from '../ledger/records';
import { UserError } from '../platform/errors';
import { lineHash } from '../platform/text';
import { REDACTED, redactLine } from '../shell/secrets';
import type { EndedRun, RecognisedRun, Run } from './runs';
import { toolchainOf } from './toolchain';

const HELD_IN_MEMORY = 20;
const CHECKS_SEARCHED = 50;
const MOST_LINES_HASHED = 500;

/** A stored line has lost its secrets. Without them the tests could fall back on other settings, so it is not run. */
function runnableLine(line: string): string {
  if (line.includes(REDACTED))
    throw new UserError('The command held a secret, which is not stored. Run it again to have it replayed.');
  return line;
}

/** The Bash line and the environment of each check. They are whole in memory only; the ledger gets them less secrets. */
export class RunSetups {
  private readonly held = new QuickLRU<string, { line: string; env: NodeJS.ProcessEnv }>({
    maxSize: HELD_IN_MEMORY,
  });

  constructor(private readonly ledger: Ledger) {}

  /** For a process that did not see the run itself. */
  hold(id: string, line: string, env: NodeJS.ProcessEnv): void {
    this.held.set(id, { line, env });
  }

  save(id: string, { line, plan }: RecognisedRun, run: Run & Pick<EndedRun, 'output'>): void {
    const { env = process.env, terminal, output } = run;
    const printed = plan.kind === 'script' ? output?.split('\n', MOST_LINES_HASHED).map(lineHash) : undefined;
    this.hold(id, line, env);
    this.ledger.saveSetup(id, { line: redactLine(line), toolchain: toolchainOf(env), terminal, printed });
  }

  copy(from: string, to: string): void {
    const [held, stored] = [this.held.get(from), this.ledger.setup(from)];
    if (held) this.hold(to, held.line, held.env);
    if (stored) this.ledger.saveSetup(to, stored);
  }

  lineOf({ id, command }: CheckFacts): string {
    return this.held.get(id)?.line ?? runnableLine(this.ledger.setup(id)?.line ?? command);
  }

  environmentOf(id: string): NodeJS.ProcessEnv {
    return this.held.get(id)?.env ?? withVariables(process.env, this.ledger.setup(id)?.toolchain ?? {});
  }

  /** Of the newest check that ran in the project; in this terminal, if one is named. */
  lastEnvironment(terminal?: number): NodeJS.ProcessEnv | undefined {
    const last = this.ledger.checks(CHECKS_SEARCHED).find(({ id, observed }) => {
      const setup = observed ? this.ledger.setup(id) : undefined;
      return setup && (terminal === undefined || setup.terminal === terminal);
    });
    return last && this.environmentOf(last.id);
  }
}
