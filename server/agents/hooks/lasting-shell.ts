import path from 'node:path';
import { namesIn, parseJson, readText, remove, statsOf, writeAtomically } from '../../platform/files';
import { memoryFolder } from '../../platform/memory-folder';
import { shortHash } from '../../platform/text';
import type { Shell } from '../../protocol/checks';
import { carriedAfter, type CarriedStep } from '../../shell/carried';
import { toBash } from '../../shell/dialects';
import { REDACTED, redactLine } from '../../shell/secrets';
import type { Conversation } from './conversation';

const SECRETS_KEPT_FOR = 12 * 3600_000;

const lessSecrets = (step: CarriedStep): CarriedStep => ({
  ...step,
  text: redactLine(step.text),
  obstacle: step.obstacle && redactLine(step.obstacle),
});

/**
 * What an agent's earlier commands have set in one shell that lasts. The ledger gets the steps less their secrets.
 * Each hook is a new process, so the secrets wait in a folder in memory, where the system has one.
 */
export class LastingShell {
  private readonly topic: string;

  constructor(
    private readonly conversation: Conversation,
    name: string,
  ) {
    this.topic = `shell:${name}`;
  }

  /** The file for the whole text of these stored steps. Expired files are deleted on the way. */
  private secretsFile(stored: CarriedStep[]): string | undefined {
    const folder = stored.some(({ text }) => text.includes(REDACTED)) ? memoryFolder() : undefined;
    if (folder === undefined) return undefined;
    for (const file of namesIn(folder).map((name) => path.join(folder, name)))
      if (Date.now() - (statsOf(file)?.mtimeMs ?? Infinity) > SECRETS_KEPT_FOR) remove(file);
    const { repository, id } = this.conversation;
    return path.join(folder, `shell-v1-${shortHash(JSON.stringify([repository.root, id, this.topic]))}`);
  }

  /** A step whose secret is no longer known has an obstacle. */
  steps(): CarriedStep[] {
    const stored = this.conversation.recall<CarriedStep[]>(this.topic) ?? [];
    const file = this.secretsFile(stored);
    const texts = file === undefined ? undefined : parseJson(readText(file));
    return stored.map((step, at) => {
      const whole: unknown = Array.isArray(texts) ? texts[at] : undefined;
      const text = typeof whole === 'string' && redactLine(whole) === step.text ? whole : step.text;
      const obstacle = `An earlier command set a secret ("${text}"), which is not stored. Set it on the check's own line, or in a file that you source.`;
      return text.includes(REDACTED) ? { ...step, obstacle } : { ...step, text };
    });
  }

  /** Notes what a line that has ended did to the shell. */
  async follow(
    { line, cwd, shell }: { line: string; cwd: string; shell: Shell },
    hasFailed: boolean,
  ): Promise<void> {
    const earlier = this.steps();
    const context = { cwd, root: this.conversation.repository.root, env: process.env };
    const steps = await carriedAfter(earlier, (await toBash(line, shell, cwd)).line, context, hasFailed);
    if (steps === earlier) return;
    const stored = steps.map(lessSecrets);
    const file = this.secretsFile(stored);
    if (file !== undefined) writeAtomically(file, JSON.stringify(steps.map(({ text }) => text)));
    this.conversation.remember(this.topic, stored);
  }
}
