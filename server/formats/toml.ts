import { ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { nodeAt, TOO_DEEP, unquoted, type DataDocument, type DataNode } from './tree';

type Key = AST.TOMLKey['keys'][number];

const nameOf = (key: Key): string => (key.type === 'TOMLBare' ? key.name : key.value);

/** Dotted keys, headers and inline tables all become plain nested entries. */
class TreeBuilder {
  constructor(private readonly text: string) {}

  build(program: AST.TOMLProgram): DataNode {
    const root: DataNode = { start: 0, end: this.text.length, entries: [] };
    for (const part of program.body[0].body) {
      if (part.type === 'TOMLKeyValue') this.assign(root, part);
      else {
        const table = this.open(root, part);
        for (const pair of part.body) this.assign(table, pair);
      }
    }
    return root;
  }

  private open(root: DataNode, { kind, key, range: [start, end] }: AST.TOMLTable): DataNode {
    const last = key.keys.at(-1);
    if (kind === 'standard' || !last) return this.descend(root, key.keys);
    const parent = this.descend(root, key.keys.slice(0, -1));
    const list = nodeAt(parent, nameOf(last)) ?? this.add(parent, last, { start, end, items: [] });
    const table = { start, end, entries: [] };
    list.items?.push(table);
    return table;
  }

  private descend(from: DataNode, keys: Key[]): DataNode {
    return keys.reduce((parent, key) => {
      const [start, end] = key.range;
      const child = nodeAt(parent, nameOf(key)) ?? this.add(parent, key, { start, end, entries: [] });
      return child.items?.at(-1) ?? child;
    }, from);
  }

  private add(parent: DataNode, key: Key, node: DataNode): DataNode {
    parent.entries?.push({ key: nameOf(key), keyRange: unquoted(this.text, ...key.range), node });
    return node;
  }

  private assign(table: DataNode, { key, value }: AST.TOMLKeyValue): void {
    const last = key.keys.at(-1);
    if (last) this.add(this.descend(table, key.keys.slice(0, -1)), last, this.convert(value));
  }

  private convert(node: AST.TOMLContentNode): DataNode {
    const range = unquoted(this.text, ...node.range);
    if (node.type === 'TOMLArray')
      return { ...range, items: node.elements.map((item) => this.convert(item)) };
    if (node.type === 'TOMLValue')
      return { ...range, value: node.value instanceof Date ? this.text.slice(...node.range) : node.value };
    const table = { ...range, entries: [] };
    for (const pair of node.body) this.assign(table, pair);
    return table;
  }
}

export function readToml(text: string): DataDocument {
  try {
    return { root: new TreeBuilder(text).build(parseTOML(text, { tomlVersion: '1.1' })) };
  } catch (error) {
    if (!(error instanceof ParseError)) return TOO_DEEP;
    // A missing value is noticed only after the line has ended.
    const offset = Math.max(0, text.slice(0, error.index + 1).trimEnd().length - 1);
    return { fault: { offset, message: error.message.replace(/^\w/, (c) => c.toLowerCase()) } };
  }
}
