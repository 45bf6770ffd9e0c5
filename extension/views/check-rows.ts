import { checkLook, checkTitle } from '../../media/looks';
import { isBusy, type CheckState, type CheckSummary } from '../../server/protocol/checks';
import type { CheckId, ProjectState } from '../../server/protocol/messages';
import { isHollow } from '../../server/protocol/verdicts';
import { counted } from '../../server/protocol/wording';
import type { Server } from '../server';
import { Collapsed, Expanded, groupRows, iconOf, joined, type Row } from './row';
import { showReplay, testRows } from './test-rows';
import { codeBlock, escapeMarkdown, markdown, oneLine, timeOf } from './text';

const STATE_ICONS: Record<CheckState, string> = {
  listed: 'circle-large',
  queued: 'watch',
  replaying: 'loading~spin',
  done: 'check',
  cancelled: 'debug-stop',
  failed: 'warning',
};

/** The checks of the present code, and under one fold those of earlier code and those that were merely repeated. */
export function checkRows(server: Server, project: ProjectState): Row[] {
  const { root, checks } = project;
  const likeness = (check: CheckSummary): string => [check.command, check.base, checkTitle(check)].join();
  const fresh = checks.filter(({ stale }) => !stale);
  const current = fresh.filter(
    (check) => check === fresh.find((other) => likeness(other) === likeness(check)),
  );
  const group = (
    label: string,
    codicon: string,
    own: CheckSummary[],
    collapsibleState: Row['collapsibleState'],
  ): Row[] => {
    const rows = own.map((check) => checkRow(server, project, check));
    const description = counted(own.length, 'check');
    return groupRows(`${root} ${label}`, label, codicon, rows, { description, collapsibleState });
  };
  const history = checks.filter((check) => !current.includes(check));
  return [
    ...group('On this code', 'terminal', current, Expanded),
    ...group('History', 'history', history, Collapsed),
  ];
}

/** Menus pass the row to commands, which read its `check`. */
function checkRow(
  server: Server,
  { root, account }: ProjectState,
  check: CheckSummary,
): Row & { check: CheckId } {
  const { verdict, stale, base, source } = check;
  const target = { root, id: check.id };
  const label = checkTitle(check);
  const look = (!isBusy(check) && checkLook(check)) || {
    codicon: STATE_ICONS[check.state],
    hue: 'foreground',
  };
  // The tests of a check that the account rests on stand above already.
  const hasTests = check.counts !== undefined && !account?.checkIds.includes(check.id);
  const id = JSON.stringify([root, check.id, hasTests]);
  return {
    id,
    check: target,
    label,
    description: joined(
      base && `at ${base}`,
      source !== 'terminal' && source !== 'request' && source,
      oneLine(check.command),
      timeOf(check.at),
    ),
    iconPath: iconOf(look, stale),
    tooltip: markdown(
      `**${label}**`,
      check.reason && escapeMarkdown(check.reason),
      codeBlock(check.command),
      check.directory && `In ${escapeMarkdown(check.directory)}.`,
      stale && 'The code has changed since this check ran.',
    ),
    contextValue: `check.${isBusy(check) ? 'busy' : verdict ? 'done' : 'idle'}`,
    command: showReplay(target),
    collapsibleState: hasTests ? Collapsed : undefined,
    children: async () => {
      const context = { id, root, check: target, dimmed: stale, isHollow: isHollow(verdict ?? 'guard') };
      return testRows((await server.ask('probative/report', target))?.tests ?? [], context);
    },
  };
}
