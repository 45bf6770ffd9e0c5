import error from '@vscode/codicons/src/icons/error.svg';
import warning from '@vscode/codicons/src/icons/warning.svg';
import { offeredCode, type Finding } from '../../server/protocol/findings';
import type { ReplayReport } from '../../server/protocol/replay';
import { element, fileLink, icon, output, paged, type Child } from './dom';

export const RUN_LABELS = { base: 'Before the change', candidate: 'With the change', gold: 'Known fix' };

export type RunName = keyof typeof RUN_LABELS;

export function runsOf({ gold }: ReplayReport): RunName[] {
  return gold ? ['base', 'candidate', 'gold'] : ['base', 'candidate'];
}

export function findingsSection({ findings }: ReplayReport): Child[] {
  return findings.length > 0 ? [element('h2', 'Findings'), paged(findings, findingRow)] : [];
}

function findingRow({ severity, message, file, line, test }: Finding): HTMLElement {
  const mark = severity === 'error' ? icon(error, 'red') : icon(warning, 'yellow');
  return element(
    'div.row.finding',
    element('span.name', mark, element('span', `${message} `, fileLink(file, line))),
    test && output(offeredCode(test), `An offered test for ${test.file}`),
  );
}

export function outputSection(report: ReplayReport): Child[] {
  const figures = runsOf(report).flatMap((run) => {
    const text = report.output[run]?.trim();
    return text
      ? [
          element(
            'figure',
            element('figcaption', RUN_LABELS[run]),
            output(text, `Output: ${RUN_LABELS[run]}`),
          ),
        ]
      : [];
  });
  return figures.length > 0 ? [element('h2', 'Output'), element('div.columns', ...figures)] : [];
}
