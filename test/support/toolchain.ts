import { spawnSync } from 'node:child_process';
import type { TestContext } from 'vitest';

const answers = new Map<string, boolean>();

/** Skips the test, naming the tool, when the shell line `probe` fails. In CI a missing tool fails the test. */
export function needs(context: Pick<TestContext, 'skip'>, probe: string) {
  if (!answers.has(probe)) answers.set(probe, spawnSync(probe, { shell: true }).status === 0);
  if (answers.get(probe)) return;
  if (process.env.CI) throw new Error(`CI lacks a toolchain: "${probe}" failed`);
  context.skip(`needs "${probe}" to work`);
}
