import type { SyntaxNode } from '../../syntax/parser';

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Edits inside one that starts earlier, and repeated ones, are passed over. */
export function applyEdits(text: string, edits: Edit[]): string {
  const distinct = new Map(edits.map((edit) => [`${edit.start} ${edit.end} ${edit.text}`, edit]));
  let result = '';
  let done = 0;
  const isInsertion = ({ start, end }: Edit): number => Number(start === end);
  const ordered = [...distinct.values()].sort(
    (a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end,
  );
  for (const edit of ordered) {
    if (edit.start < done) continue;
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

/** Takes out a range and leaves its line ends, so that failures still name the lines that the user sees. */
export function erase(text: string, start: number, end: number): Edit {
  return { start, end, text: text.slice(start, end).replace(/[^\n]/g, '') };
}

/** Takes out a node, and the comma after it. */
export function eraseListed(text: string, node: SyntaxNode): Edit {
  return erase(
    text,
    node.startIndex,
    node.nextSibling?.type === ',' ? node.nextSibling.endIndex : node.endIndex,
  );
}

/** The node and those around it, from the inside out. */
export function ancestry(node: SyntaxNode | null): SyntaxNode[] {
  return node ? [node, ...ancestry(node.parent)] : [];
}

/** Puts one line of text in place of a node. */
export function replaceNode(node: SyntaxNode, text: string): Edit {
  const lineEnds = '\n'.repeat(node.endPosition.row - node.startPosition.row);
  return { start: node.startIndex, end: node.endIndex, text: text + lineEnds };
}

export const spans = (node: SyntaxNode, line: number): boolean =>
  node.startPosition.row < line && line <= node.endPosition.row + 1;
