import loading from '@vscode/codicons/src/icons/loading.svg';
import type { CheckSummary } from '../../server/protocol/checks';
import type { BaseChoice, ReplayReport } from '../../server/protocol/replay';
import { checkTitle, STATE_LABELS } from '../looks';
import type { PanelCommand } from '../messages';
import { button, element, host, icon, standingIcon, type Child } from './dom';

export function header(check: CheckSummary, report: ReplayReport | null): Child[] {
  const { verdict } = check;
  const busy = check.state === 'queued' || check.state === 'replaying';
  const title = element(
    'h1',
    busy ? icon(loading, 'spinning') : verdict && standingIcon(verdict),
    verdict ? checkTitle(verdict) : STATE_LABELS[check.state],
    check.provisional && tag('Provisional', 'The confirming runs are still to come.'),
    check.stale && tag('Stale', 'The code has changed since this check ran.'),
  );
  const reason = check.reason ?? (busy ? 'Running the check on the code from before the change.' : undefined);
  return [
    Object.assign(element('div', title, reason && element('p.reason', reason)), { role: 'status' }),
    facts(check, report),
    element('div.actions', ...(busy ? [action('cancelReplay', 'Cancel')] : actions(report))),
  ];
}

function tag(text: string, title: string): HTMLElement {
  return Object.assign(element('span.tag', text), { title });
}

function facts(check: CheckSummary, report: ReplayReport | null): HTMLElement {
  const fact = (term: string, ...detail: Child[]): Child[] => [element('dt', term), element('dd', ...detail)];
  const choice = (term: string, { label, why }: BaseChoice): Child[] =>
    fact(term, label, element('span.aside', why));
  const when = new Date(check.at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  const origin = [
    check.directory && `in ${check.directory}`,
    check.source !== 'request' && `from ${check.source}`,
    when,
  ];
  return element(
    'dl',
    ...fact(
      'Check',
      element('code', check.command),
      element('span.aside', origin.filter(Boolean).join(' · ')),
    ),
    ...(report && report.replayed !== report.command
      ? fact('Repeated', element('code', report.replayed))
      : []),
    ...(report ? choice('Base', report.base) : []),
    ...(report?.gold ? choice('Known fix', report.gold) : []),
    ...(report?.notes ?? []).flatMap((note) => fact('Note', note)),
  );
}

function actions(report: ReplayReport | null): Child[] {
  return [
    action('replay', report ? 'Replay Again' : 'Replay', report ? 'secondary' : 'primary'),
    action('replayAt', 'Replay at…'),
    action('replayAgainstFix', 'Known Fix…'),
    report !== null && action('copyReport', 'Copy Report'),
  ];
}

export function action(
  command: PanelCommand,
  label: string,
  look: 'primary' | 'secondary' = 'secondary',
): HTMLElement {
  return button(look, () => host.postMessage({ type: 'command', command }), label);
}
