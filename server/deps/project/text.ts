import { readFileSync } from 'node:fs';
import { readText } from '../../platform/files';

/** Text as every reader takes it: without a byte order mark, and with `\n` for a lone `\r`, which moves no offset. */
export function regularText(text: string): string {
  const unmarked = text.startsWith('\uFEFF') ? text.slice(1) : text;
  return unmarked.includes('\r') ? unmarked.replace(/\r(?!\n)/g, '\n') : unmarked;
}

/** Nothing when the file can't be read. */
export function readRegularText(file: string): string | undefined {
  try {
    // Node.js reads UTF-8 much faster than bytes. The mark of UTF-16 is not valid in it.
    const text = readFileSync(file, 'utf8');
    return regularText(text.startsWith('\uFFFD') ? (readText(file) ?? '') : text);
  } catch {
    return undefined;
  }
}
