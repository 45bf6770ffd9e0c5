import { TextDocument } from 'vscode-languageserver-textdocument';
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
  private readonly document: TextDocument;

  constructor(text: string) {
    this.document = TextDocument.create('', '', 0, text);
  }

  spanOf({ start, end }: Range): Span {
    const [from, to] = [this.document.positionAt(start), this.document.positionAt(end)];
    return {
      line: from.line + 1,
      column: from.character + 1,
      endLine: to.line + 1,
      endColumn: to.character + 1,
    };
  }

  lineAt(offset: number): number {
    return this.document.positionAt(offset).line + 1;
  }

  offsetOf(line: number, column: number): number {
    return this.document.offsetAt({ line: line - 1, character: column - 1 });
  }
}
