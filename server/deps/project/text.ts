import { readText } from '../../platform/files';

/** Text as every reader takes it: without a byte order mark, and with `\n` for a lone `\r`, which moves no offset. */
export function regularText(text: string): string {
  const unmarked = text.startsWith('\uFEFF') ? text.slice(1) : text;
  return unmarked.includes('\r') ? unmarked.replace(/\r(?!\n)/g, '\n') : unmarked;
}

/** Nothing when the file can't be read. */
export function readRegularText(file: string): string | undefined {
  const text = readText(file);
  return text && regularText(text);
}
