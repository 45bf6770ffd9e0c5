// Finds renames, and one edit that is made in several places.
import { surplus } from '../lists';
import { functionAround } from '../source/functions';
import { IMPORT, isDeclaration, isName } from '../source/names';
import type { Node } from '../source/tree';
import { meaningOf, significantTokensOf, type RowChange } from './rows';

type Swap = [old: Node, fresh: Node];

export interface Swapping {
  /** The pairs of old and new names. It is absent if the hunk changes anything else. */
  swaps?: Swap[];
  /** The tokens that it removes and adds, whatever code stands around them. */
  edit?: string;
  /** The change renames a declaration together with its uses, which needs no test. */
  isRename?: boolean;
}

const keyOf = ([old, fresh]: Swap): string => `${old.text} ${fresh.text}`;

export function swapsIn({ removed, added }: RowChange): Swap[] | undefined {
  const [before, after] = [significantTokensOf(removed), significantTokensOf(added)];
  const swaps = before.flatMap((old, at): Swap[] => {
    const fresh = after[at];
    return fresh && meaningOf(fresh) !== meaningOf(old) ? [[old, fresh]] : [];
  });
  return before.length === after.length && swaps.flat().every(isName) ? swaps : undefined;
}

export function editOf({ removed, added }: RowChange): string {
  const [before = [], after = []] = [removed, added].map((rows) => significantTokensOf(rows).map(meaningOf));
  return JSON.stringify(
    [surplus(before, after), surplus(after, before)].map((tokens) => [...new Set(tokens)].sort()),
  );
}

/** Whether `name` appears in the scope of this declaration: its function, or the whole file for a member. */
function isUsedNear(declared: Node, name: string): boolean {
  const holder = functionAround(declared);
  const isLocal = holder && !holder.nameNode.holds(declared) && declared.previous?.type !== '.';
  return (isLocal ? holder.node : declared.source.root).tokens.some(({ text }) => text === name);
}

/** Renaming only a declaration may change what it overrides, and renaming a shorthand property changes a key. */
function isRenaming(swaps: Swap[]): boolean {
  const isFreshlyDeclared = ([old, fresh]: Swap): boolean =>
    isDeclaration(fresh) &&
    !fresh.above(IMPORT) &&
    !isUsedNear(old, fresh.text) &&
    !isUsedNear(fresh, old.text);
  return (
    swaps.some(isFreshlyDeclared) &&
    swaps.some(([, fresh]) => !isDeclaration(fresh)) &&
    !swaps.some(([, fresh]) => fresh.type.startsWith('shorthand'))
  );
}

export function markRenames(hunks: Swapping[]): void {
  const alike = new Map<string, Swap[]>();
  for (const swap of hunks.flatMap(({ swaps = [] }) => swaps))
    alike.set(keyOf(swap), [...(alike.get(keyOf(swap)) ?? []), swap]);
  const renames = new Set([...alike].flatMap(([key, swaps]) => (isRenaming(swaps) ? key : [])));
  for (const hunk of hunks) hunk.isRename = hunk.swaps?.every((swap) => renames.has(keyOf(swap)));
}

/** The hunks that make the same edit, this one among them. All renames count as one. */
export function repeatsOf<T extends Swapping>(hunk: T, hunks: T[]): T[] {
  const kindOf = ({ edit = '', isRename }: T): string => (isRename ? 'rename' : edit);
  // An edit of punctuation or operators alone means something else in each place.
  return /\w/.test(kindOf(hunk)) ? hunks.filter((other) => kindOf(other) === kindOf(hunk)) : [hunk];
}
