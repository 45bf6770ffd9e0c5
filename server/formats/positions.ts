import type { Span } from '../protocol/findings';

/** Offsets in a text; `end` is the first one past it. */
export interface Range {
  start: number;
  end: number;
}

/** A word of a file, and where it stands. */
export interface TextRange extends Range {
  text: string;
}

/** Turns offsets into lines and columns, and back. */
export class Positions {
  private readonly lineStarts = [0];

  constructor(private readonly text: string) {
    for (const { 0: ending, index } of text.matchAll(/\r\n?|\n/g))
      this.lineStarts.push(index + ending.length);
  }

  spanOf({ start, end }: Range): Span {
    const [line, column] = this.placeOf(start);
    const [endLine, endColumn] = this.placeOf(end);
    return { line, column, endLine, endColumn };
  }

  lineAt(offset: number): number {
    return this.placeOf(offset)[0];
  }

  offsetOf(line: number, column: number): number {
    return (this.lineStarts[line - 1] ?? this.text.length) + column - 1;
  }

  private placeOf(wanted: number): [line: number, column: number] {
    const offset = Math.max(0, Math.min(wanted, this.text.length));
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return [low + 1, offset - (this.lineStarts[low] ?? 0) + 1];
  }
}
