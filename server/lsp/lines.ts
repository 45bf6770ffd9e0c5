import { diffArrays } from 'diff';

/** Past this many changed lines the two texts have little in common, and the diff would be slow. */
const MAX_EDITS = 2_000;

/**
 * Follows a line of `before` into `after`, both counted from 1. A line that was edited or removed has no place.
 * Indentation and line endings don't count.
 */
export function lineMapper(before: string, after: string): (line: number) => number | undefined {
  if (before === after) return (line) => line;
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  const places: (number | undefined)[] = [];
  let next = 1;
  for (const { added, removed, count } of diffArrays(linesOf(before), linesOf(after), {
    maxEditLength: MAX_EDITS,
  }) ?? []) {
    if (added) next += count;
    else for (let index = 0; index < count; index++) places.push(removed ? undefined : next++);
  }
  return (line) => places[line - 1];
}

/** Git and the editor may each convert line endings, and the editor hides a byte order mark. */
export function sameText(one: string, other: string): boolean {
  const plain = (text: string): string => text.replace(/^\uFEFF|\r(?=\n)/g, '');
  return plain(one) === plain(other);
}
