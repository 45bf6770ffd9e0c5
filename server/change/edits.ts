// Edits to the text of one file.
import type { SyntaxNode } from '../syntax/parser';

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

export const insertion = (at: number, text: string): TextEdit => ({ start: at, end: at, text });

/** Applies the edits. An edit that lies inside another is skipped, and insertions at one offset keep their order. */
export function withEdits(text: string, edits: TextEdit[]): string {
  const isInsertion = ({ start, end }: TextEdit): number => Number(start === end);
  const ordered = edits.toSorted(
    (a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end,
  );
  let result = '';
  let done = 0;
  for (const edit of ordered) {
    if (edit.start < done) continue;
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

/** Takes out a range and leaves its line ends, so that failures still name the lines that the user sees. */
export function erase(text: string, start: number, end: number): TextEdit {
  return { start, end, text: text.slice(start, end).replace(/[^\n]/g, '') };
}

/** Takes out a node, and the comma after it. */
export function eraseListed(text: string, node: SyntaxNode): TextEdit {
  return erase(
    text,
    node.startIndex,
    node.nextSibling?.type === ',' ? node.nextSibling.endIndex : node.endIndex,
  );
}

/** The node and its ancestors, the innermost first. */
export function ancestry(node: SyntaxNode | null): SyntaxNode[] {
  return node ? [node, ...ancestry(node.parent)] : [];
}

/** Puts one line of text in place of a node. */
export function replaceNode(node: SyntaxNode, text: string): TextEdit {
  const lineEnds = '\n'.repeat(node.endPosition.row - node.startPosition.row);
  return { start: node.startIndex, end: node.endIndex, text: text + lineEnds };
}

export const spans = (node: SyntaxNode, line: number): boolean =>
  node.startPosition.row < line && line <= node.endPosition.row + 1;
