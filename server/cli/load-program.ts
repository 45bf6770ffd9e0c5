import { createRequire } from 'node:module';
import path from 'node:path';
import { loadWithCodeCache } from '../platform/code-cache';
import { assetPath } from '../platform/paths';

type Program = typeof import('./program');

const libraries = new Map<string, unknown>();

/** What one `use` has compiled is kept for the next of that name. Without a name, stack traces follow the source map. */
export function loadProgram(use?: string, { storesCode = true } = {}): Program {
  const file = assetPath('program.cjs');
  const plainRequire = createRequire(file);
  if (use === undefined) return plainRequire(file) as Program;
  function loadCached(...args: Parameters<typeof loadWithCodeCache>): unknown {
    const { exports, storeCode } = loadWithCodeCache(...args);
    if (storesCode) process.once('exit', storeCode);
    return exports;
  }
  const requireLibrary = (name: string): unknown => {
    if (!name.startsWith('./libraries/')) return plainRequire(name);
    if (!libraries.has(name)) libraries.set(name, loadCached(assetPath(name), path.parse(name).name));
    return libraries.get(name);
  };
  // A session starts with a prompt, and what that compiled spares every later first use a scan of the whole source.
  return loadCached(file, use, { fallback: 'prompt', require: requireLibrary }) as Program;
}
