import type { Range } from './positions';

/** A value of a JSON, TOML or YAML document. A string's range leaves out its quotes. */
export interface DataNode extends Range {
  value?: string | number | boolean | null;
  items?: DataNode[];
  entries?: DataEntry[];
}

export interface DataEntry {
  key: string;
  keyRange: Range;
  node: DataNode;
}

export interface DataDocument {
  /** With a fault, what could still be read, if anything. */
  root?: DataNode;
  /** The first syntax error, for `unreadableManifest`. */
  fault?: { offset: number; message: string };
}

export const TOO_DEEP: DataDocument = { fault: { offset: 0, message: 'it is nested too deeply' } };

/** The node under these keys. Of repeated keys the last counts. */
export function nodeAt(node: DataNode | undefined, ...keys: string[]): DataNode | undefined {
  return keys.reduce((parent, key) => parent?.entries?.findLast((entry) => entry.key === key)?.node, node);
}

/** All nodes at a path of keys, with every repetition on the way. `*` is any key. */
export function nodesAt(node: DataNode | undefined, ...keys: string[]): DataNode[] {
  const step = (parents: DataNode[], key: string): DataNode[] =>
    parents.flatMap(({ entries = [] }) =>
      entries.flatMap((one) => (key === '*' || one.key === key ? one.node : [])),
    );
  return keys.reduce(step, node ? [node] : []);
}

export function entriesAt(node: DataNode | undefined, ...keys: string[]): DataEntry[] {
  return nodeAt(node, ...keys)?.entries ?? [];
}

export function itemsAt(node: DataNode | undefined, ...keys: string[]): DataNode[] {
  return nodeAt(node, ...keys)?.items ?? [];
}

export function stringAt(node: DataNode | undefined, ...keys: string[]): string | undefined {
  const value = nodeAt(node, ...keys)?.value;
  return typeof value === 'string' ? value : undefined;
}

/** A range without the quotes at its ends, if it has any. */
export function unquoted(text: string, start: number, end: number): Range {
  const width = /^("""|'''|"|')/.exec(text.slice(start, Math.min(end, start + 3)))?.[0].length ?? 0;
  return { start: start + width, end: Math.max(start + width, end - width) };
}
