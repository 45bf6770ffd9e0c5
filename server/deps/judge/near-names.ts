import { distance } from 'fastest-levenshtein';

function isSwap(a: string, b: string): boolean {
  if (a.length !== b.length) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at += 1;
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2);
}

/** How many typing errors lie between two names. Swapping neighbours is one. */
export function slipsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && isSwap(a, b) ? 1 : edits;
}

/** Up to three of `known` that `name` may be a slip for, the closest first, and in their own order among equals. */
export function nearNames(name: string, known: Iterable<string>): string[] {
  const typed = name.toLowerCase();
  const allowed = typed.length < 4 ? 0 : typed.length < 8 ? 1 : 2;
  const near: { candidate: string; slips: number }[] = [];
  for (const candidate of known) {
    if (candidate === name || Math.abs(candidate.length - typed.length) > allowed) continue;
    const slips = slipsBetween(typed, candidate.toLowerCase());
    if (slips <= allowed) near.push({ candidate, slips });
  }
  return near
    .sort((a, b) => a.slips - b.slips)
    .slice(0, 3)
    .map(({ candidate }) => candidate);
}

/** The first letter of each word in a name, and its digits. */
const initialsOf = (name: string): string =>
  (name.match(/(?<![a-z])[a-z]|[A-Z\d]/g) ?? []).join('').toLowerCase();

/**
 * The members that `name` misspells. One that starts a word differently, or is two slips away, is another word:
 * `setHeader` for `getHeader`, or `ascending` for `descending`, would run and do something else.
 */
export function intendedMembers(name: string, known: Iterable<string>): string[] {
  const letters = (text: string): string => text.replaceAll('_', '').toLowerCase();
  return nearNames(name, known).filter((other) => {
    const slips = slipsBetween(letters(name), letters(other));
    return slips === 0 || (slips === 1 && initialsOf(name) === initialsOf(other));
  });
}

/** A sentence that offers the first suggestion, with a space before it; empty without one. */
export function didYouMean([first]: string[]): string {
  return first ? ` Did you mean "${first}"?` : '';
}
