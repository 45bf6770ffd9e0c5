// Tells the commits that were made here during a task from those that a checkout, a pull or a reset brought.
import { git } from '../../project/git';

const MAKES_COMMIT = /^(commit|cherry-pick|revert|am)\b|^[^:]*\((pick|reword|edit|squash|fixup|continue)\):/;

export interface HeadAtStart {
  commit: string;
  /** How many entries HEAD's reflog had. */
  moves: number;
}

export async function headMoves(root: string): Promise<number> {
  return Number(await git(root, ['rev-list', '--walk-reflogs', '--count', 'HEAD', '--'], { accept: [128] }));
}

/** The newest commit under HEAD that was not made here since `start`, if HEAD no longer rests on `start`. */
export async function arrivalSince(root: string, start: HeadAtStart): Promise<string | undefined> {
  const linesOf = async (...args: string[]): Promise<string[]> =>
    (await git(root, args, { accept: [128] })).split('\n').filter(Boolean);
  const [head] = await linesOf('rev-parse', 'HEAD');
  if (head === start.commit) return undefined;
  const recent = `--max-count=${Math.max(0, (await headMoves(root)) - start.moves)}`;
  const moves = await linesOf(
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    recent,
    '--format=%H %gs',
    'HEAD',
    '--',
  );
  const own = new Set(
    moves.flatMap((move) => (MAKES_COMMIT.test(move.replace(/^\w+ /, '')) ? move.split(' ', 1) : [])),
  );
  // With no reflog nothing can be told apart, and the task's beginning stands.
  if (moves.length === 0) return undefined;
  const history = await linesOf('rev-list', '--first-parent', `--max-count=${own.size + 1}`, 'HEAD', '--');
  const foreign = history.find((commit) => !own.has(commit));
  if (!foreign || foreign === head) return foreign;
  // An amended or squashed commit stands on an ancestor of the first.
  const [shared] = await linesOf('merge-base', foreign, start.commit).catch(() => []);
  return shared === foreign ? undefined : foreign;
}
