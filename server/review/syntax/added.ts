import { functionAround } from '../source/functions';
import type { Node, ParsedFile } from '../source/tree';

/** What `find` finds in `source` beyond what it finds in `base`. Code that only moved, or was reformatted, is not added. */
export function added<T extends { node: Node }>(
  find: (source: ParsedFile) => T[],
  base: ParsedFile | undefined,
  source: ParsedFile,
): T[] {
  let found = find(source);
  const earlier = base && found.length > 0 ? find(base) : [];
  const code = ({ node }: T): string => node.code.replace(/["'`]/g, '"').replace(/ ?[;,{}]/g, '');
  const placed = (each: T): string => `${functionAround(each.node)?.key} ${code(each)}`;
  for (const keyOf of [placed, code]) {
    const keys = earlier.map(keyOf);
    found = found.filter((each) => {
      const at = keys.indexOf(keyOf(each));
      if (at >= 0) for (const list of [keys, earlier]) list.splice(at, 1);
      return at < 0;
    });
  }
  return found;
}
