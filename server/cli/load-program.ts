// Compiling the program is most of what a hook or a short command costs, and Node.js 20 has no compile cache.
import { readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import { namesIn, readChecked, statsOf, writeChecked } from '../platform/files';
import { assetPath, cacheDirectory } from '../platform/paths';

type Program = typeof import('./program');

const KEPT_FOR = 7 * 24 * 3600_000;

function keep(file: string, script: Script): void {
  try {
    for (const name of namesIn(path.dirname(file))) {
      const other = path.join(path.dirname(file), name);
      if (Date.now() - (statsOf(other)?.mtimeMs ?? 0) > KEPT_FOR) rmSync(other, { force: true });
    }
    // V8 does not check cached code for damage, and crashes on it.
    writeChecked(file, script.createCachedData());
  } catch {
    // The program runs as well without it.
  }
}

/** What one `use` has compiled is kept for the next of that name. Without a name, stack traces follow the source map. */
export function loadProgram(use?: string): Program {
  const file = assetPath('program.cjs');
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  if (use === undefined) return require(file) as Program;
  // V8 checks only that the source has the same length.
  const { ctimeMs, ino } = statSync(file);
  const cacheOf = (name: string): string =>
    path.join(cacheDirectory(), 'code', [name, process.versions.v8, ino, ctimeMs].join('-'));
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(file, 'latin1')}\n})`;
  const own = readChecked(cacheOf(use));
  // A session starts with a prompt, and what that compiled spares every later first use a scan of the whole source.
  const script = new Script(source, { filename: file, cachedData: own ?? readChecked(cacheOf('prompt')) });
  if (!own || script.cachedDataRejected) process.once('exit', () => keep(cacheOf(use), script));
  const loaded = { exports: {} };
  (script.runInThisContext() as (...args: unknown[]) => void)(loaded, require, file, path.dirname(file));
  return loaded.exports as Program;
}
