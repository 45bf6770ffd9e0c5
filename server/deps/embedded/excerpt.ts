import type { Piece } from '../../formats/lines';

/** Text lifted out of a file, such as a code block or a workflow's step. */
export interface Excerpt {
  text: string;
  /** The file's offset for an offset in `text`. */
  locate: (offset: number) => number;
  /** A code block's language in lower case, which may be empty. Shell text is `sh`. */
  language: string;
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
