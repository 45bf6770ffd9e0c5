// How much of the change the tests check, function by function.
import type { AccountHunk, ChangedPart, PartState, Reason } from '../protocol/account';

function stateOf(hunks: AccountHunk[]): PartState {
  const states = new Set(hunks.map(({ state }) => state));
  if (states.has('backed')) return 'checked';
  if (states.has('unexamined')) return 'not-examined';
  return states.has('unproven') ? 'only-run' : 'never-run';
}

/** The edits in one function are one part. So is each new function, and each hunk outside a function. */
function grouped(hunks: AccountHunk[]): [AccountHunk, ...AccountHunk[]][] {
  const groups = new Map<string, [AccountHunk, ...AccountHunk[]]>();
  for (const hunk of hunks) {
    const { file, name, kind, line } = hunk;
    const key = JSON.stringify(
      name === undefined || kind === 'new-function' ? [file, line, kind] : [file, name],
    );
    groups.set(key, [...(groups.get(key) ?? []), hunk] as [AccountHunk, ...AccountHunk[]]);
  }
  return [...groups.values()];
}

export function changedParts(hunks: AccountHunk[]): ChangedPart[] {
  return grouped(hunks).map((group) => {
    const [{ file, line, name }] = group;
    const state = stateOf(group);
    const hasGap = group.some((hunk) => hunk.state !== 'backed' || hunk.unreached.length > 0);
    return {
      ...{ file, line, name, state },
      hasGap: (state === 'checked' && hasGap) || undefined,
      reachUnknown: (state === 'only-run' && group.every((hunk) => hunk.reachUnknown)) || undefined,
    };
  });
}

const isUnrun = ({ state, isUnreachedSoFar }: AccountHunk): boolean =>
  state === 'unreached' || isUnreachedSoFar === true;

/** Gives a reason if the replayed tests run less than half of the changed functions. */
export function unrunReasons(hunks: AccountHunk[]): Reason[] {
  const functions = grouped(hunks).filter(([{ name }]) => name !== undefined);
  const unrun = functions.filter((group) => group.every(isUnrun));
  return unrun.length * 2 > functions.length
    ? [{ kind: 'mostly-unrun', functions: changedParts(unrun.flat()) }]
    : [];
}

/** Gives a reason if there are files whose changed code the tests replace with mocks, and never run. */
export function mockReasons(hunks: AccountHunk[]): Reason[] {
  const mocked = new Set(hunks.flatMap(({ file, mockedAt }) => (mockedAt ? file : [])));
  const files = [...mocked].filter((file) =>
    hunks.every((hunk) => hunk.file !== file || !hunk.name || isUnrun(hunk)),
  );
  return files.length > 0 ? [{ kind: 'only-mocked', files }] : [];
}
