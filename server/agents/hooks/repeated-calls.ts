import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { readText, statsOf } from '../../platform/files';
import { shortHash } from '../../platform/text';
import type { Repository } from '../../project/repository';
import type { Request } from '../call';
import type { Action } from '../formats/format';

/** Longer than any hook takes, since an agent may run them one after another. */
const TALLY_KEPT_FOR = 150_000;

/** What two hooks agree on, though they get the event in different shapes. */
function essenceOf(action: Action): unknown {
  if (action.kind === 'stop') return action.kind;
  return 'lines' in action ? [action.kind, action.lines] : action;
}

/**
 * One event may reach us through several hooks, in any order or at once: the project's, the user's, a plugin's, and
 * Claude Code's, which Cursor and Copilot run too. Each call signs a tally. The nth such event belongs to the hook
 * that is the first to have signed n times.
 */
export function isRepeatedCall({ stateDir }: Repository, { hook, call }: Request): boolean {
  // The daily clean-up removes old files with this ending.
  const name = `${shortHash(JSON.stringify([call.session, essenceOf(call.action)]))}.tmp`;
  const tally = path.join(stateDir, 'calls', name);
  mkdirSync(path.dirname(tally), { recursive: true, mode: 0o700 });
  if (Date.now() - (statsOf(tally)?.mtimeMs ?? Infinity) > TALLY_KEPT_FOR) rmSync(tally, { force: true });
  const signer = `${hook.agent}-${hook.origin}`;
  appendFileSync(tally, `${signer} ${process.pid}\n`);
  const lines = readText(tally)?.split('\n') ?? [];
  const signers = lines
    .slice(0, lines.lastIndexOf(`${signer} ${process.pid}`) + 1)
    .map((line) => line.split(' ')[0]);
  const countOf = (one: string | undefined): number => signers.filter((each) => each === one).length;
  return signers.some((other) => other !== signer && countOf(other) >= countOf(signer));
}
