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
