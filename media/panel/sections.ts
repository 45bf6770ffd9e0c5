import error from '@vscode/codicons/src/icons/error.svg';
import warning from '@vscode/codicons/src/icons/warning.svg';
import { offeredCode, type Finding, type OfferedTest } from '../../server/protocol/findings';
import type { ReplayReport } from '../../server/protocol/replay';
import { element, figure, fileLink, icon, paged, type Child } from './dom';

export const RUN_LABELS = { base: 'Before the change', candidate: 'With the change', gold: 'Known fix' };

export type RunName = keyof typeof RUN_LABELS;

export function runsOf({ gold }: ReplayReport): RunName[] {
  return gold ? ['base', 'candidate', 'gold'] : ['base', 'candidate'];
}

export const offerFigure = (test: OfferedTest | undefined): Child[] =>
  figure(`An offered test for ${test?.file}`, test && offeredCode(test));

export function findingsSection({ findings }: ReplayReport): Child[] {
  return findings.length > 0 ? [element('h2', 'Findings'), paged(findings, findingRow)] : [];
}

function findingRow({ severity, message, file, line, test }: Finding): HTMLElement {
  const mark = severity === 'error' ? icon(error, 'red') : icon(warning, 'yellow');
  return element(
    'div.finding',
    element('div.row', element('span.name', mark, element('span', `${message} `, fileLink(file, line)))),
    ...offerFigure(test),
  );
}

export function outputSection(report: ReplayReport): Child[] {
  const figures = runsOf(report).flatMap((run) => figure(RUN_LABELS[run], report.output[run]?.trim()));
  return figures.length > 0 ? [element('h2', 'Output'), element('div.columns', ...figures)] : [];
}
