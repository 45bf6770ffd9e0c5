import check from '@vscode/codicons/src/icons/check.svg';
import close from '@vscode/codicons/src/icons/close.svg';
import dash from '@vscode/codicons/src/icons/dash.svg';
import type { ReplayReport, SideResult, TestVerdict } from '../../server/protocol/replay';
import { groupByStanding, LOOKS, OUTCOME_LABELS, STANDING_LABELS, standingOf, type Standing } from '../looks';
import { button, element, fileLink, fill, icon, output, paged, standingIcon, type Child } from './dom';
import { RUN_LABELS, runsOf, type Run } from './sections';

type Groups = [Standing, TestVerdict[]][];

/** With fewer tests than this, a filter is only clutter. */
const FILTERED_FROM = 10;

export function testsSection(report: ReplayReport): Child[] {
  if (report.tests.length === 0) return [];
  const groups = groupByStanding(report.tests);
  const runs = runsOf(report);
  const list = element('div');
  const filter = Object.assign(element('input'), {
    type: 'search',
    placeholder: 'Filter by name or file',
    ariaLabel: 'Filter tests',
  });
  let only: Standing | undefined;

  function draw(): void {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = ({ name, file = '' }: TestVerdict): boolean =>
      words.every((word) => `${name} ${file}`.toLowerCase().includes(word));
    const tests = groups.flatMap(([standing, group]) =>
      only && only !== standing ? [] : group.filter(matches),
    );
    const rowOf = (test: TestVerdict): Node =>
      testRow(test, runs, test === tests[0] && test.verdict !== 'guard');
    fill(list, tests.length > 0 ? paged(tests, rowOf) : element('p.quiet', 'No test matches.'));
    chips.forEach((chip, index) => (chip.ariaPressed = String(groups[index]?.[0] === only)));
  }

  const chips = groups.map(([standing, tests]) => {
    const toggle = (): void => {
      only = only === standing ? undefined : standing;
      draw();
    };
    return button(
      'chip',
      toggle,
      standingIcon(standing),
      STANDING_LABELS[standing],
      element('b', tests.length.toLocaleString('en-US')),
    );
  });
  filter.addEventListener('input', draw);
  draw();
  const titles = element(
    'div.row.titles',
    element('span', 'Test'),
    ...runs.map((run) => element('span.outcome', RUN_LABELS[run])),
  );
  return [
    mixBar(groups),
    element('div.legend', ...chips, report.tests.length >= FILTERED_FROM && filter),
    element('div.tests', titles, list),
  ];
}

function mixBar(groups: Groups): HTMLElement {
  const parts = groups.map(([standing, tests]) => {
    const part = element<'span'>(`span.${LOOKS[standing].hue}`);
    part.style.flexGrow = String(tests.length);
    part.title = `${STANDING_LABELS[standing]}: ${tests.length}`;
    return part;
  });
  return Object.assign(element('div.mix', ...parts), {
    role: 'img',
    ariaLabel: parts.map(({ title }) => title).join(', '),
  });
}

function testRow(test: TestVerdict, runs: Run[], open: boolean): HTMLElement {
  const standing = standingOf(test);
  const titles = test.name.split(' > ');
  const name = element(
    'span',
    ...titles.slice(0, -1).map((suite) => element('span.quiet', `${suite} › `)),
    titles.at(-1),
  );
  const summary = element(
    'summary.row',
    element('span.name', standingIcon(standing), name),
    ...runs.map((run) => outcomeCell(test[run])),
  );
  summary.ariaLabel = [
    `${STANDING_LABELS[standing]}: ${test.name}`,
    ...runs.map((run) => `${RUN_LABELS[run]}: ${outcomeOf(test[run])}`),
  ].join('. ');
  const row = Object.assign(element('details', summary), { open });
  row.addEventListener('toggle', () => row.append(testDetail(test, runs)), { once: true });
  return row;
}

function outcomeOf(result: SideResult | undefined): string {
  return OUTCOME_LABELS[result?.outcome ?? 'missing'];
}

function outcomeCell(result: SideResult | undefined): HTMLElement {
  const outcome = result?.outcome ?? 'missing';
  const mark =
    outcome === 'passed'
      ? icon(check, 'green')
      : outcome === 'skipped' || outcome === 'missing'
        ? icon(dash)
        : icon(close, 'red');
  return element('span.outcome', mark, element('span.word', outcomeOf(result)));
}

function testDetail(test: TestVerdict, runs: Run[]): HTMLElement {
  const messages = runs.flatMap((run) => {
    const message = test[run]?.message;
    const label = `${RUN_LABELS[run]}: ${outcomeOf(test[run]).toLowerCase()}`;
    return message ? [element('figure', element('figcaption', label), output(message, label))] : [];
  });
  return element(
    'div.detail',
    element(
      'p',
      element('b', `${STANDING_LABELS[standingOf(test)]}. `),
      `${test.reason} `,
      test.file !== undefined && fileLink(test.file, test.line),
    ),
    messages.length > 0 && element('div.columns', ...messages),
  );
}
