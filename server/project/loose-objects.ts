import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { inflateSync } from 'node:zlib';
import { codeOf } from '../platform/errors';
import { namesIn, statsOf } from '../platform/files';

/** An object that a commit needs, with its path in that commit. The path of the commit and its root is empty. */
export interface ObjectUse {
  oid: string;
  file: string;
}

type LooseObject = { type: string; body: Buffer } | 'absent' | 'damaged';

export function objectId(like: string, ...parts: (string | Buffer)[]): string {
  const hash = createHash(like.length === 64 ? 'sha256' : 'sha1');
  for (const part of parts) hash.update(part);
  return hash.digest('hex');
}

function treeEntries(body: Buffer, idBytes: number): ObjectUse[] {
  const entries: ObjectUse[] = [];
  for (let at = 0; at < body.length;) {
    const idStart = body.indexOf(0, at) + 1;
    const file = body.toString('utf8', body.indexOf(' ', at) + 1, idStart - 1);
    at = idStart + idBytes;
    entries.push({ file, oid: body.toString('hex', idStart, at) });
  }
  return entries;
}

/**
 * The files of our own object store, which is never packed. They are read without git, because git takes any file with
 * the right name for a sound object, and `git fsck` would also go through all of the user's objects.
 */
export class LooseObjects {
  constructor(private readonly directory: string) {}

  private fileOf(oid: string): string {
    return path.join(this.directory, oid.slice(0, 2), oid.slice(2));
  }

  ids(): string[] {
    return namesIn(this.directory)
      .filter((folder) => /^[\da-f]{2}$/.test(folder))
      .flatMap((folder) => namesIn(path.join(this.directory, folder)).map((name) => folder + name))
      .filter((oid) => /^([\da-f]{40}|[\da-f]{64})$/.test(oid));
  }

  remove(oid: string): void {
    rmSync(this.fileOf(oid), { force: true });
  }

  read(oid: string): LooseObject {
    try {
      const bytes = inflateSync(readFileSync(this.fileOf(oid)));
      if (objectId(oid, bytes) !== oid) return 'damaged';
      const type = bytes.toString('latin1', 0, bytes.indexOf(' '));
      return { type, body: bytes.subarray(bytes.indexOf(0) + 1) };
    } catch (error) {
      // Any other error, such as too many open files, says nothing about the object.
      return /^(Z_(BUF_ERROR|DATA_ERROR|NEED_DICT)|EIO)$/.test(codeOf(error) ?? '') ? 'damaged' : 'absent';
    }
  }

  /**
   * The damaged objects that a commit of ours needs, apart from its history. Objects whose files are larger than
   * `largest` are passed over. Several calls can share `known`, so that each object is read once.
   */
  damagedIn(oid: string, largest = Infinity, known = new Map<string, ObjectUse[]>()): ObjectUse[] {
    const find = (): ObjectUse[] => {
      const size = statsOf(this.fileOf(oid))?.size;
      const object = size === undefined || size > largest ? 'absent' : this.read(oid);
      if (object === 'damaged') return [{ oid, file: '' }];
      if (object === 'absent' || object.type === 'blob') return [];
      const parts =
        object.type === 'tree'
          ? treeEntries(object.body, oid.length / 2)
          : [{ file: '', oid: object.body.toString('latin1', 'tree '.length, 'tree '.length + oid.length) }];
      return parts.flatMap((part) =>
        this.damagedIn(part.oid, largest, known).map((use) => ({
          oid: use.oid,
          file: [part.file, use.file].filter(Boolean).join('/'),
        })),
      );
    };
    const uses = known.get(oid) ?? find();
    known.set(oid, uses);
    return uses;
  }
}
