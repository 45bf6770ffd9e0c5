import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../platform/errors';
import { readText } from '../../platform/files';
import { shortHash } from '../../platform/text';
import type { Repository } from '../../project/repository';
import type { Request } from '../call';

/**
 * Cursor and Copilot run Claude Code's hooks beside their own, so one event may reach us twice, in either order or at
 * once. The first call leaves a claim that names its hook, and a call from the other hook takes the claim away.
 */
export function isRepeatedCall({ stateDir }: Repository, { hook, format, call }: Request): boolean {
  if (format.id !== 'cursor' && format.id !== 'copilot') return false;
  const { action } = call;
  // Calls of the other kinds can be repeated without harm.
  if (action.kind !== 'after-command' && action.kind !== 'stop') return false;
  const event = JSON.stringify([call.session, action.kind === 'stop' ? [] : action.lines]);
  // The ledger clears away old files with this ending.
  const claim = path.join(stateDir, 'calls', `${shortHash(event)}.tmp`);
  mkdirSync(path.dirname(claim), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(claim, hook, { flag: 'wx' });
    return false;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    if ((readText(claim) ?? hook) === hook) return false;
    rmSync(claim, { force: true });
    return true;
  }
}
