import { createHash, randomBytes } from 'node:crypto';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import path from 'node:path';
import { codeOf } from './errors';

/** Text as editors and shells save it: UTF-8, or UTF-16 behind a byte order mark. The mark is dropped. */
export function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString('utf16le', 2);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) {
    return Buffer.from(bytes.subarray(2, bytes.length - (bytes.length % 2)))
      .swap16()
      .toString('utf16le');
  }
  return bytes.toString('utf8', bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0);
}

/** Nothing when the file is absent or can't be read. */
export function readText(file: string): string | undefined {
  try {
    return decodeText(readFileSync(file));
  } catch {
    return undefined;
  }
}

/** None for a folder that is gone or closed to us. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** As `namesIn`, with each entry's kind. */
export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Nothing when the text is not JSON. */
export function parseJson(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Windows refuses to rename over a file while a reader or a virus scanner has it open, which soon passes. */
export function replaceFile(
  from: string,
  to: string,
  platform = process.platform,
  rename = renameSync,
): void {
  for (let wait = 1; ; wait *= 2) {
    try {
      return rename(from, to);
    } catch (error) {
      if (platform !== 'win32' || wait > 1000 || !/^(EPERM|EACCES|EBUSY)$/.test(codeOf(error) ?? ''))
        throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
}

/** Readers see the old content or the new, even if we are killed half-way. */
export function writeAtomically(file: string, content: string | Buffer, mode = 0o600): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomBytes(6).toString('hex')}.tmp`;
  try {
    writeFileSync(draft, content, { mode });
    replaceFile(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

const CHECKSUM_BYTES = 20;

const checksumOf = (content: Buffer, key: Buffer | string): Buffer =>
  createHash('sha1').update(key).update(content).digest();

/** For a cache whose reader would not notice damage. `key` is what the content was made from. */
export function writeChecked(file: string, content: Buffer, key: Buffer | string = ''): void {
  writeAtomically(file, Buffer.concat([content, checksumOf(content, key)]));
}

/** Returns undefined if the file is absent or damaged, or was written with another key. */
export function readChecked(file: string, key: Buffer | string = ''): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const content = bytes.subarray(0, -CHECKSUM_BYTES);
    return checksumOf(content, key).equals(bytes.subarray(-CHECKSUM_BYTES)) ? content : undefined;
  } catch {
    return undefined;
  }
}

/** Of a link itself. Nothing for a file that is gone or closed to us. */
export function statsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Removes a file or folder, even one that a test made read-only. Links are not followed. */
export function remove(file: string): void {
  try {
    rmSync(file, { recursive: true, force: true });
  } catch {
    makeWritable(file);
    rmSync(file, { recursive: true, force: true, maxRetries: 3 });
  }
}

function makeWritable(file: string): void {
  if (!statsOf(file)?.isDirectory()) return;
  chmodSync(file, 0o700);
  for (const name of namesIn(file)) makeWritable(path.join(file, name));
}
