import type { TextRange } from './positions';

/** A stretch of a file, or a stand-in for one. */
export interface Piece {
  text: string;
  start: number;
}

export function linesOf(text: string): Piece[] {
  return [...text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)].map(({ 1: line = '', index }) => ({
    text: line,
    start: index,
  }));
}

/** The piece without its first `count` characters. */
export function dropStart({ text, start }: Piece, count: number): Piece {
  return { text: text.slice(count), start: start + count };
}

/** Each match of `word` in a text that begins at `offset`. */
export function wordsIn(text: string, offset: number, word: RegExp): TextRange[] {
  return [...text.matchAll(word)].map(({ 0: found, index }) => ({
    text: found,
    start: offset + index,
    end: offset + index + found.length,
  }));
}
