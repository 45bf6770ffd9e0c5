// Compiling a large project takes seconds, and the user's own run has already done it.
import { mkdirSync, readFileSync, statSync, writeFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import { namesIn, statsOf } from '../../../platform/files';

const CACHE_FOLDER = '__pycache__';
/** Only Python's own bytecode is copied. That of pytest would keep the paths of the user's project. */
const BYTECODE = /^([^.]+)\.cpython-\d+\.pyc$/;
/** These bytes of the header hold three numbers: flags, which must be 0, the source's time, and its size (PEP 552). */
const STAMP = { start: 4, end: 16 };

/** Python matches bytecode to its source by size and whole seconds, which does not tell two states of a file apart. */
export function compiledFrom(file: string): string | undefined {
  const [, folder, module] = /^(.*)__pycache__\/([^./]*)[^/]*$/.exec(file) ?? [];
  return module === undefined ? undefined : `${folder}${module}.py`;
}

function stampOf({ mtimeMs, size }: Stats): Buffer {
  const stamp = Buffer.alloc(STAMP.end - STAMP.start);
  stamp.writeUInt32LE((mtimeMs / 1000) >>> 0, 4);
  stamp.writeUInt32LE(size >>> 0, 8);
  return stamp;
}

/** The bytecode of `original`, stamped for `copy`. Returns undefined unless it surely was compiled from the same text. */
function restamped(compiled: string, original: string, copy: string): Buffer | undefined {
  try {
    const [compiledAt, bytecode] = [statSync(compiled).mtimeMs, readFileSync(compiled)];
    const isSameText = readFileSync(original).equals(readFileSync(copy));
    const source = statSync(original);
    const isCurrent =
      compiledAt > source.ctimeMs && stampOf(source).equals(bytecode.subarray(STAMP.start, STAMP.end));
    return isSameText && isCurrent
      ? bytecode.fill(stampOf(statSync(copy)), STAMP.start, STAMP.end)
      : undefined;
  } catch {
    // The user may remove any of these files meanwhile.
    return undefined;
  }
}

export function copyCompiled(files: string[], from: string, to: string): void {
  const sources = new Set(files.filter((file) => file.endsWith('.py')));
  for (const folder of new Set([...sources].map((file) => path.posix.dirname(file)))) {
    const [users, own] = [path.join(from, folder, CACHE_FOLDER), path.join(to, folder, CACHE_FOLDER)];
    for (const name of statsOf(own) ? [] : namesIn(users)) {
      const source = path.posix.join(folder, name.replace(BYTECODE, '$1.py'));
      const bytecode =
        sources.has(source) &&
        restamped(path.join(users, name), path.join(from, source), path.join(to, source));
      if (!bytecode) continue;
      mkdirSync(own, { recursive: true });
      writeFileSync(path.join(own, name), bytecode);
    }
  }
}
