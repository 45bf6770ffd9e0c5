/** Text lifted out of a file, such as a code block or a workflow's step. */
export interface Excerpt {
  text: string;
  /** The file's offset for an offset in `text`. */
  locate: (offset: number) => number;
  /** A code block's language in lower case, which may be empty. Shell text is `sh`. */
  language: string;
}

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

/** An excerpt that has each piece on a line of its own. */
export function excerptOf(lines: Piece[], language = 'sh'): Excerpt {
  const locate = (offset: number): number => {
    for (const { text, start } of lines) {
      if (offset <= text.length) return start + offset;
      offset -= text.length + 1;
    }
    const last = lines.at(-1);
    return last ? last.start + last.text.length : 0;
  };
  return { text: lines.map((line) => line.text).join('\n'), locate, language };
}
