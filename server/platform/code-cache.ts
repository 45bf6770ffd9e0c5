// Compiling a large script is most of what a short run costs, and Node.js 20 has no compile cache.
import { isAscii } from 'node:buffer';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { namesIn, readChecked, statsOf, writeChecked } from './files';
import { cacheDirectory } from './paths';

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

interface LoadOptions {
  /** The `use` whose compiled code serves until this one has its own. */
  fallback?: string;
  /** What the file gets as `require`. */
  require?: (name: string) => unknown;
}

/**
 * Loads a CommonJS file with the compiled code that an earlier process stored for the same `use`. If there was none,
 * the first call of `storeCode` stores what has been compiled until then.
 */
export function loadWithCodeCache(
  file: string,
  use: string,
  { fallback = use, require: load = createRequire(file) }: LoadOptions = {},
): { exports: unknown; storeCode: () => void } {
  // V8 checks only that the source has the same length.
  const { ctimeMs, ino } = statSync(file);
  const cacheOf = (name: string): string =>
    path.join(cacheDirectory(), 'code', [name, process.versions.v8, ino, ctimeMs].join('-'));
  const bytes = readFileSync(file);
  const text = bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');
  const source = `(function (module, exports, require, __filename, __dirname) {${text}\n})`;
  const own = readChecked(cacheOf(use));
  const script = new Script(source, { filename: file, cachedData: own ?? readChecked(cacheOf(fallback)) });
  const loaded = { exports: {} };
  const run = script.runInThisContext() as (...args: unknown[]) => void;
  run(loaded, loaded.exports, load, file, path.dirname(file));
  let isStored = own !== undefined && !script.cachedDataRejected;
  const storeCode = (): void => {
    if (!isStored) keep(cacheOf(use), script);
    isStored = true;
  };
  return { exports: loaded.exports, storeCode };
}
