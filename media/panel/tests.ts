import check from '@vscode/codicons/src/icons/check.svg';
import close from '@vscode/codicons/src/icons/close.svg';
import dash from '@vscode/codicons/src/icons/dash.svg';
import {
  CHANGE_LABELS,
  isNotable,
  isUntouchedGuard,
  type AccountTest,
  type ShownReport,
} from '../../server/protocol/account';
import type { SideResult } from '../../server/protocol/replay';
import { counted } from '../../server/protocol/wording';
import { labelOfTest, lookOfTest, OUTCOME_LABELS } from '../looks';
import { element, figure, fileLink, fill, icon, paged, type Child } from './dom';
import { offerFigure, RUN_LABELS, runsOf, type RunName } from './sections';

/** With fewer tests than this, a filter is only clutter. */
const FILTERED_FROM = 10;

/** The change's own tests, then others that are more than guards, then the rest under one fold. */
export function testsSection(report: ShownReport, isUnbacked: boolean): Child[] {
  const { tests } = report;
  const runs = runsOf(report);
  const rowOf = (test: AccountTest): Node =>
    testRow(test, runs, isUnbacked, test === tests[0] && isNotable(test));
  const table = (title: string, own: AccountTest[]): Child =>
    own.length > 0 &&
    element(
      'div.tests',
      element(
        'div.row.titles',
        element('span', title),
        ...runs.map((run) => element('span.outcome', RUN_LABELS[run])),
      ),
      paged(own, rowOf),
    );
  const own = tests.filter(({ change }) => change);
  const rest = tests.filter((test) => !isNotable(test));
  const guards = rest.filter(isUntouchedGuard).length;
  const summary = [
    guards > 0 && `${counted(guards, 'untouched regression guard')}, passing with and without the change`,
    rest.length > guards && `${counted(rest.length - guards, 'test')} skipped`,
  ];
  return [
    table('Tests that the change adds or edits', own),
    table(
      own.length > 0 ? 'Other tests' : 'Tests',
      tests.filter((test) => !test.change && isNotable(test)),
    ),
    rest.length > 0 && folded(summary.filter(Boolean).join(', '), rest, rowOf),
  ];
}

function folded(title: string, tests: AccountTest[], rowOf: (test: AccountTest) => Node): HTMLElement {
  const list = element('div');
  const filter = Object.assign(element('input'), {
    type: 'search',
    placeholder: 'Filter by name or file',
    ariaLabel: 'Filter tests',
  });
  function draw(): void {
    const words = filter.value.toLowerCase().split(/\s+/);
    const found = tests.filter(({ name, file = '' }) =>
      words.every((word) => `${name} ${file}`.toLowerCase().includes(word)),
    );
    fill(list, found.length > 0 ? paged(found, rowOf) : element('p.quiet', 'No test matches.'));
  }
  filter.addEventListener('input', draw);
  const fold = element(
    'details',
    element('summary.row', element('span.quiet', title)),
    tests.length >= FILTERED_FROM && filter,
    list,
  );
  fold.addEventListener('toggle', draw, { once: true });
  return element('div.tests', fold);
}

function testRow(test: AccountTest, runs: RunName[], isUnbacked: boolean, open: boolean): HTMLElement {
  const { svg, hue } = lookOfTest(test, isUnbacked);
  const titles = test.name.split(' > ');
  const name = element(
    'span',
    ...titles.slice(0, -1).map((suite) => element('span.quiet', `${suite} › `)),
    titles.at(-1),
  );
  // A pass is good news only where the test fails on the other side.
  const passHue = (run: RunName): string => {
    if (hue === 'yellow' && run === 'base') return hue;
    return test.base?.outcome === 'passed' || hue === 'yellow' ? 'foreground' : 'green';
  };
  const summary = element(
    'summary.row',
    element(
      'span.name',
      icon(svg, hue),
      name,
      test.change && element('span.tag', CHANGE_LABELS[test.change]),
    ),
    ...runs.map((run) => outcomeCell(test[run], passHue(run))),
  );
  summary.ariaLabel = [
    `${labelOfTest(test)}: ${test.name}`,
    ...runs.map((run) => `${RUN_LABELS[run]}: ${outcomeOf(test[run])}`),
  ].join('. ');
  const row = Object.assign(element('details', summary), { open });
  row.addEventListener('toggle', () => row.append(testDetail(test, runs)), { once: true });
  return row;
}

function outcomeOf(result: SideResult | undefined): string {
  return OUTCOME_LABELS[result?.outcome ?? 'missing'];
}

function outcomeCell(result: SideResult | undefined, passHue: string): HTMLElement {
  const outcome = result?.outcome ?? 'missing';
  const mark =
    outcome === 'passed'
      ? icon(check, passHue)
      : outcome === 'skipped' || outcome === 'missing'
        ? icon(dash)
        : icon(close, 'red');
  return element('span.outcome', mark, element('span.word', outcomeOf(result)));
}

function testDetail(test: AccountTest, runs: RunName[]): HTMLElement {
  const messages = runs.flatMap((run) => {
    const lines = { base: test.difference?.before, candidate: test.difference?.after, gold: undefined }[run];
    const message = lines?.join('\n') ?? test[run]?.message;
    const label = `${RUN_LABELS[run]}: ${lines ? 'the lines that differ' : outcomeOf(test[run]).toLowerCase()}`;
    return figure(label, message);
  });
  return element(
    'div.detail',
    element(
      'p',
      element('b', `${labelOfTest(test)}. `),
      `${[test.reason, test.backsNothingBecause].filter(Boolean).join(' ')} `,
      test.file !== undefined && fileLink(test.file, test.line),
    ),
    messages.length > 0 && element('div.columns', ...messages),
    ...offerFigure(test.offer),
  );
}
