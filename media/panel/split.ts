import type { ChangedFile, ReplayReport, Side } from '../../server/protocol/replay';
import { counted } from '../../server/protocol/wording';
import { button, element, fill, host, paged, type Child } from './dom';

const COLUMNS: Record<Side, { title: string; meaning: string }> = {
  test: { title: 'Tests', meaning: 'run on both versions' },
  production: { title: 'Production', meaning: 'differs between the runs' },
};

/** The changed files on their two sides. Moves gather until the user replays with them. */
export function splitSection({ split }: ReplayReport): Child[] {
  if (split.length === 0) return [];
  const moves = new Map<string, Side>();
  const columns = element('div.columns');
  const footer = element('div.actions');

  function move(file: ChangedFile, to: Side): void {
    if (moves.has(file.path)) moves.delete(file.path);
    else moves.set(file.path, to);
    draw();
    footer.querySelector('button')?.focus();
  }

  function column(side: Side): HTMLElement {
    const other = side === 'test' ? 'production' : 'test';
    const files = split.filter((file) =>
      moves.has(file.path)
        ? moves.get(file.path) === side
        : file.side === 'both' || (file.side === 'test') === (side === 'test'),
    );
    const rowOf = (file: ChangedFile): HTMLElement => {
      const moved = moves.has(file.path);
      const mover = button('link', () => move(file, other), moved ? 'Undo' : 'Move');
      mover.ariaLabel = mover.title = moved
        ? `Undo the move of ${file.path}`
        : `Move ${file.path} to ${COLUMNS[other].title.toLowerCase()}`;
      const diff = button('link', () => host.postMessage({ type: 'diff', file: file.path }), file.path);
      diff.title = 'Show the diff';
      return element(
        'div.row',
        element(
          'span.file',
          diff,
          element('span.quiet', moved ? 'moved by you' : `${file.status} · ${file.why}`),
        ),
        mover,
      );
    };
    const { title, meaning } = COLUMNS[side];
    return element(
      'div',
      element('div.row.titles', element('span', title, element('span.aside', meaning))),
      files.length > 0 ? paged(files, rowOf) : element('div.row.quiet', 'No changes'),
    );
  }

  function draw(): void {
    fill(columns, column('test'), column('production'));
    const replay = (): void => host.postMessage({ type: 'resplit', sides: Object.fromEntries(moves) });
    const hint = element(
      'span.quiet',
      'To keep a move, list the file under "test" or "production" in probative.json.',
    );
    fill(
      footer,
      ...(moves.size > 0
        ? [button('primary', replay, `Replay with ${counted(moves.size, 'File')} Moved`), hint]
        : []),
    );
  }

  draw();
  return [element('h2', 'Changed files'), columns, footer];
}
