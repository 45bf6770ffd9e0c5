import { quote } from '../shell/words';

/** What follows `--` as a shell line: one argument is a line already, and several are a program and its arguments. */
export function lineOf(words: string[]): string | undefined {
  return (words.length === 1 ? words[0] : words.map(quote).join(' '))?.trim() || undefined;
}
