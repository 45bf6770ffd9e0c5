import { wordsIn, type Piece } from '../../../formats/lines';
import { blank } from '../../../formats/mask';

/** A rule with its recipe, or an assignment with its continued lines. */
export interface MakeBlock {
  /** Its targets or its variable. */
  head: string;
  text: string;
}

/** Continued lines are joined, and comments blanked. */
export function logicalLines(text: string): Piece[] {
  const joined = text.replace(/\\\r?\n/g, (end) => ' '.repeat(end.length));
  return wordsIn(joined, 0, /.+/g).map((line) => ({
    ...line,
    text: line.text.replace(/(?<![\\$])#.*/, blank),
  }));
}

/** The whole text of a Makefile or justfile, cut before each line that is not indented. */
export function blocksOf(text: string): MakeBlock[] {
  const later = logicalLines(text).filter(({ start }) => start > 0 && /\S/.test(text[start] ?? ''));
  return [0, ...later.map(({ start }) => start)].map((start, at) => {
    const block = text.slice(start, later[at]?.start);
    return { head: /^(?!#)(?:export\s+)?([^:=\n]*?)\s*[?+!]?[:=]/.exec(block)?.[1] ?? '', text: block };
  });
}
