import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

/** Text from a test or a project, safe to print: no escape codes, and no control character but tab and newline. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, '');
}

/** As `plainText`, on one line, and cut off after `longest` characters. */
export function plainLine(text: string, longest = Infinity): string {
  const line = plainText(text).replace(/\s+/g, ' ').trim();
  return line.length > longest ? `${line.slice(0, longest)}…` : line;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Enough to recognise a line of output again, and too little to recover a secret from it. */
export const lineHash = (line: string): string => shortHash(plainText(line).trim()).slice(0, 5);

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 20);
}

/** One shell word that stands for exactly `value`. */
export function quote(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`;
}
