import type { ReplayReport, TestVerdict } from '../../server/protocol/replay';
import { hunkLabel, type ExaminedHunk } from '../../server/protocol/review';
import { counted } from '../../server/protocol/wording';
import { HUNK_LOOKS } from '../looks';
import { element, fileLink, icon, paged, type Child } from './dom';
import { action } from './header';

/** The matrix stays small enough to take in at a glance. The list above it is complete. */
const MAX_TESTS = 12;
const MAX_HUNKS = 24;

const CELLS = {
  backs: { sign: '●', meaning: 'fails without this part' },
  reaches: { sign: '○', meaning: 'runs it and passes without it' },
};

/** What the tests say about each part of the change. */
export function changeSection({ examination, tests }: ReplayReport): Child[] {
  if (!examination?.hunks.length) return [];
  const { hunks, budget } = examination;
  const left = hunks.filter(({ state }) => state === 'unexamined').length;
  const seconds = (milliseconds: number): string =>
    `${(milliseconds / 1000).toFixed(milliseconds < 10_000 ? 1 : 0)} s`;
  const cost = `${counted(budget.runs, 'run')} in ${seconds(budget.spent)}, of ${seconds(budget.allowed)} allowed`;
  return [
    element('h2', 'Parts of the change', budget.allowed > 0 && element('span.aside', cost)),
    paged([...hunks.entries()], ([index, hunk]) => hunkRow(index + 1, hunk)),
    matrix(hunks.slice(0, MAX_HUNKS), tests),
    left > 0 &&
      element(
        'div.actions',
        action('examineChange', 'Examine for Longer'),
        element('span.quiet', `${counted(left, 'part')} not examined`),
      ),
  ];
}

function hunkRow(number: number, hunk: ExaminedHunk): HTMLElement {
  const { file, line, name, state, reason } = hunk;
  const { svg, hue } = HUNK_LOOKS[state];
  const title = element(
    'span',
    element('b', `${hunkLabel(hunk)} `),
    fileLink(file, line),
    name && element('span.aside', name),
  );
  return element(
    'div.row',
    element(
      'span.name',
      element('span.quiet', String(number)),
      icon(svg, hue),
      element('span.file', title, element('span.quiet', reason)),
    ),
  );
}

function matrix(hunks: ExaminedHunk[], tests: TestVerdict[]): Child {
  const backing = new Set(hunks.flatMap(({ backedBy }) => backedBy));
  const reaching = new Set(hunks.flatMap(({ reachedBy = [] }) => reachedBy));
  const involved = [
    ...tests.filter(({ key }) => backing.has(key)),
    ...tests.filter(({ key }) => !backing.has(key) && reaching.has(key)),
  ];
  if (involved.length === 0) return false;
  const heading = (scope: string, text: string): HTMLElement => Object.assign(element('th', text), { scope });
  const rows = involved
    .slice(0, MAX_TESTS)
    .map(({ key, name }) => element('tr', heading('row', name), ...hunks.map((hunk) => cell(hunk, key))));
  const legend = Object.values(CELLS).map(({ sign, meaning }) => `${sign} ${meaning}`);
  if (involved.length > MAX_TESTS)
    legend.push(`${counted(involved.length - MAX_TESTS, 'more test')} not shown`);
  return element(
    'div.matrix',
    element(
      'table',
      element('tr', heading('col', 'Test'), ...hunks.map((_, index) => heading('col', String(index + 1)))),
      ...rows,
    ),
    element('p.quiet', legend.join('  ·  ')),
  );
}

function cell({ backedBy, reachedBy }: ExaminedHunk, key: string): HTMLElement {
  const kind = backedBy.includes(key) ? CELLS.backs : reachedBy?.includes(key) ? CELLS.reaches : undefined;
  if (!kind) return element('td');
  return Object.assign(element(kind === CELLS.backs ? 'td' : 'td.quiet', kind.sign), {
    title: kind.meaning,
    ariaLabel: kind.meaning,
  });
}
