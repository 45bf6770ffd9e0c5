import { loadWithCodeCache } from '../platform/code-cache';
import { assetPath } from '../platform/paths';

type Program = typeof import('./program');

/** What one `use` has compiled is kept for the next of that name. Without a name, stack traces follow the source map. */
export function loadProgram(use?: string): Program {
  const file = assetPath('program.cjs');
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  if (use === undefined) return require(file) as Program;
  // A session starts with a prompt, and what that compiled spares every later first use a scan of the whole source.
  const { exports, storeCode } = loadWithCodeCache(file, use, 'prompt');
  process.once('exit', storeCode);
  return exports as Program;
}
