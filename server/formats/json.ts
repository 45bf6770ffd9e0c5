import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { TOO_DEEP, unquoted, type DataDocument, type DataEntry, type DataNode } from './tree';

function convert(node: Node, text: string): DataNode {
  const range = unquoted(text, node.offset, node.offset + node.length);
  const children = node.children ?? [];
  if (node.type === 'array') return { ...range, items: children.map((child) => convert(child, text)) };
  if (node.type !== 'object') return { ...range, value: node.value as DataNode['value'] };
  const entries = children.flatMap(({ children: [key, value] = [] }): DataEntry[] => {
    if (!key || !value) return [];
    const keyRange = unquoted(text, key.offset, key.offset + key.length);
    return [{ key: String(key.value), keyRange, node: convert(value, text) }];
  });
  return { ...range, entries };
}

/** JSON, with comments and trailing commas allowed. */
export function readJson(text: string): DataDocument {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const root = tree && convert(tree, text);
    if (!errors[0]) return { root };
    const message = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    return { root, fault: { offset: errors[0].offset, message } };
  } catch {
    return TOO_DEEP;
  }
}
