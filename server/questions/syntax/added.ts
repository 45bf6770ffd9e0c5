import { surplus } from '../../change/lists';
import { functionAround } from '../../change/source/functions';
import type { Node, ParsedFile } from '../../change/source/tree';

/**
 * What `find` finds in `source` beyond what it finds in `base`. Code that only moved, or was reformatted, is not added.
 * Nor, if it `mayBeEdited`, is one that takes the place of another of its kind in the same function.
 */
export function added<T extends { node: Node }>(
  find: (source: ParsedFile) => T[],
  base: ParsedFile | undefined,
  source: ParsedFile,
  { mayBeEdited = false } = {},
): T[] {
  let found = find(source);
  let earlier = base && found.length > 0 ? find(base) : [];
  const code = ({ node }: T): string => node.code.replace(/["'`]/g, '"').replace(/ ?[;,{}]/g, '');
  const placed = (each: T): string => `${functionAround(each.node)?.key} ${code(each)}`;
  const kind = ({ node }: T): string => `${functionAround(node)?.key} ${node.type}`;
  for (const keyOf of mayBeEdited ? [placed, code, kind] : [placed, code]) {
    if (earlier.length > 0)
      [found, earlier] = [surplus(found, earlier, keyOf), surplus(earlier, found, keyOf)];
  }
  return found;
}
