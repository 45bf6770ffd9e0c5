// Which hunks must be undone together for the code to still compile.
import type { Hunk } from './hunks';

const meet = (these: Set<string>, those: Set<string>): boolean => [...these].some((name) => those.has(name));

/** Whether `other` must be undone with these hunks, because of a name that one declares and the other uses. */
function mustBeUndoneToo(other: Hunk, undone: Hunk[], all: Hunk[]): boolean {
  const isNeeded = undone.some(
    (hunk) =>
      meet(hunk.added.introduced, other.added.mentioned) ||
      meet(hunk.removed.mentioned, other.removed.introduced),
  );
  // An emptied function keeps its body, and so still uses the name.
  const users = all.filter((hunk) => hunk !== other && meet(other.added.introduced, hunk.added.mentioned));
  const fallsUnused =
    other.rules?.refusesUnusedNames === true &&
    users.length > 0 &&
    users.every((user) => undone.includes(user) && user.kind !== 'new-function');
  return isNeeded || fallsUnused;
}

function closureOf(start: Hunk[], all: Hunk[]): Hunk[] {
  const undone = [...start];
  for (
    let next;
    (next = all.find((other) => !undone.includes(other) && mustBeUndoneToo(other, undone, all)));
  )
    undone.push(next);
  return all.filter((hunk) => undone.includes(hunk));
}

/** The sets of hunks to try undoing, in order. Each is wider than the last, and is for when that one does not compile. */
export function groupsFor(hunks: Hunk[], all: Hunk[]): Hunk[][] {
  const narrow = closureOf(hunks, all);
  if (hunks.every(({ kind }) => kind === 'new-function')) return [narrow];
  const edits = all.filter(({ kind }) => kind !== 'new-function');
  const calls = (caller: Hunk, { name }: Hunk): boolean =>
    caller.added.mentioned.has(name?.split('.').at(-1) ?? '');
  const isRelated = (other: Hunk, hunk: Hunk): boolean =>
    (other.file === hunk.file && other.name === hunk.name) ||
    calls(other, hunk) ||
    calls(hunk, other) ||
    (other.isWiring && meet(other.added.mentioned, hunk.added.mentioned));
  const kin = closureOf(
    [...narrow, ...edits.filter((other) => narrow.some((hunk) => isRelated(other, hunk)))],
    all,
  );
  const wider = closureOf(
    [
      ...kin,
      ...edits.filter((other) => kin.some((hunk) => hunk.file === other.file || isRelated(other, hunk))),
    ],
    all,
  );
  return [narrow, kin, wider].filter((group, at, groups) => group.length > (groups[at - 1]?.length ?? 0));
}
