// jsonc-parser's own `modify` reformats neighbouring lines and drops comments beside what it removes. These two edits
// leave every other byte alone, and the one undoes the other.
import { createScanner, type Node } from 'jsonc-parser';

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

/** Adds a last item to an array, or with `key` a last property to an object. */
export function append(text: string, parent: Node, value: unknown, key?: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, parent.offset);
  const entry = `\n${key === undefined ? '' : `${JSON.stringify(key)}: `}${JSON.stringify(value, null, unit)}`;
  const indented = entry.replaceAll('\n', newline + outer + unit);
  const last = parent.children?.at(-1);
  const at = last ? last.offset + last.length : parent.offset + 1;
  const closing = /^[ \t]*[\r\n]/.test(text.slice(at)) ? '' : newline + outer;
  return text.slice(0, at) + (last ? `,${indented}` : indented + closing) + text.slice(at);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Removes an array's item or an object's property, with one comma. */
export function remove(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const comma = commaAfter(text, siblings[siblings.indexOf(node) - 1] ?? node);
  const head = text.slice(0, node.offset);
  // A line comment needs the line break that follows it.
  const start = /\/\/[^\n"]*\s*$/.test(head) ? node.offset : head.trimEnd().length;
  const cuts = [[start, node.offset + node.length], ...(comma === undefined ? [] : [[comma, comma + 1]])];
  return cuts
    .sort(([a = 0], [b = 0]) => b - a)
    .reduce((rest, [from, to]) => rest.slice(0, from) + rest.slice(to), text);
}
