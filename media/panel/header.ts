import loading from '@vscode/codicons/src/icons/loading.svg';
import type { AccountBrief } from '../../server/protocol/account';
import { isBusy, type CheckSummary } from '../../server/protocol/checks';
import type { BaseChoice, ReplayReport } from '../../server/protocol/replay';
import {
  actionsOf,
  checkLook,
  checkTitle,
  grantTitle,
  lookOfAccount,
  subjectOf,
  UNSAVED_NOTE,
} from '../looks';
import type { PanelCommand, PanelSubject } from '../messages';
import { button, element, host, icon, type Child } from './dom';

const fact = (term: string, ...detail: Child[]): Child[] => [element('dt', term), element('dd', ...detail)];

function accountTitle(account: AccountBrief, unsaved: boolean): Child[] {
  const { svg, hue, headline } = lookOfAccount(account);
  return [
    element(
      'h1',
      icon(svg, account.state === 'replaying' ? 'spinning' : hue),
      headline,
      account.extent && tag(account.extent.short, account.extent.text),
      unsaved && tag('Unsaved edits', UNSAVED_NOTE),
    ),
    element('p.reason', account.text),
    account.next && element('p.reason', element('b', 'Next: '), account.next.text),
  ];
}

function checkHeading(check: CheckSummary): Child[] {
  const look = checkLook(check);
  return [
    element(
      'h1',
      isBusy(check) ? icon(loading, 'spinning') : look && icon(look.svg, look.hue),
      checkTitle(check),
      check.stale && tag('Stale', 'The code has changed since this check ran.'),
      !check.stale &&
        check.base &&
        tag(
          `At ${check.base}`,
          'This replay compared other versions of the code than the present change does.',
        ),
    ),
    check.reason && element('p.reason', check.reason),
  ];
}

/** A check that the account rests on opens with the account. Any other opens with its own verdict. */
export function header(
  { name, check, account, unsaved, isCounted }: PanelSubject,
  report: ReplayReport | null,
): Child[] {
  const counted = isCounted ? account : undefined;
  const title = counted ? accountTitle(counted, unsaved) : checkHeading(check);
  const other = counted
    ? fact('This run', element('b', checkTitle(check)), check.reason && element('span.aside', check.reason))
    : account &&
      fact(
        'The change now',
        element('b', lookOfAccount(account).headline),
        element('span.aside', subjectOf(account)),
      );
  const steps = counted ? actionsOf(counted) : [];
  const { needsAccess } = check;
  return [
    Object.assign(element('div', ...title), { role: 'status' }),
    element(
      'div.actions',
      ...steps.map(({ command, title }, at) => action(command, title, at === 0 ? 'primary' : 'secondary')),
      needsAccess && action('grantAccess', grantTitle(needsAccess), steps[0] ? 'secondary' : 'primary'),
      ...(isBusy(check) ? [action('cancelReplay', 'Cancel')] : actions(check, report, steps.length > 0)),
    ),
    element(
      'dl',
      ...(counted
        ? fact('About', `${name}: ${subjectOf(counted)}`, action('chooseChange', 'Switch…', 'link'))
        : []),
      ...facts(check, report),
      ...(other ?? []),
      ...(report?.notes ?? []).flatMap((note) => fact('Note', note)),
    ),
  ];
}

function tag(text: string, title: string): HTMLElement {
  return Object.assign(element('span.tag', text), { title });
}

function facts(check: CheckSummary, report: ReplayReport | null): Child[] {
  const choice = (term: string, { label, why }: BaseChoice): Child[] =>
    fact(term, label, element('span.aside', why));
  const when = new Date(check.at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  const origin = [
    check.directory && `in ${check.directory}`,
    check.source !== 'request' && `from ${check.source}`,
    when,
  ];
  return [
    ...(report ? choice('Compared with', report.base) : []),
    ...(report?.gold ? choice('Known fix', report.gold) : []),
    ...fact(
      'Command',
      element('code', check.command),
      element('span.aside', origin.filter(Boolean).join(' · ')),
    ),
    ...(report?.refused ?? []).flatMap((address) => fact('No access', element('code', address))),
    ...(report && report.replayed !== check.command
      ? fact('Repeated', element('code', report.replayed))
      : []),
  ];
}

function actions({ stale }: CheckSummary, report: ReplayReport | null, hasPrimary: boolean): Child[] {
  return [
    action('replay', report ? 'Replay Again' : 'Replay', report || hasPrimary ? 'secondary' : 'primary'),
    action('replayAt', 'Replay at…'),
    action('replayAgainstFix', 'Known Fix…'),
    report !== null && !stale && action('copyReport', 'Copy Report'),
  ];
}

export function action(
  command: PanelCommand,
  label: string,
  look: Parameters<typeof button>[0] = 'secondary',
): HTMLElement {
  return button(look, () => host.postMessage({ type: 'command', command }), label);
}
