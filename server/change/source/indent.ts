import type { Node } from './tree';

/** The node's lines, with `indent` in place of the indentation of its first. Lines inside a string stay as they are. */
export function reindented(node: Node, indent: string, text = node.text): string {
  const { source, span } = node;
  const strings = node.all(/string$/).map((each) => each.span);
  const own = new RegExp(`^[ \\t]{0,${node.start - source.startOfLine(span.line)}}`);
  const isInString = (line: number): boolean =>
    strings.some((each) => each.line < line && line <= each.endLine);
  return text
    .split('\n')
    .map((line, at) => (isInString(span.line + at) ? line : line.trim() && indent + line.replace(own, '')))
    .join('\n');
}
