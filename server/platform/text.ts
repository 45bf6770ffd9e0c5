import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

/** Text from a test or a project, safe to print: no escape codes, and no control character but tab and newline. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, '');
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 20);
}
