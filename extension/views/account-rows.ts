import * as vscode from 'vscode';
import { actionsOf, grantTitle, lookOfAccount, subjectOf, UNSAVED_NOTE } from '../../media/looks';
import { grantWarning } from '../../server/protocol/access';
import type { ProjectState } from '../../server/protocol/messages';
import type { Server } from '../server';
import { actionRow, commandOf, iconOf, joined, type Row } from './row';
import { fileRows, guardsRows, showReplay } from './test-rows';
import { inert, prose } from './text';

/** Which change is judged, the answer, the next steps, and the tests that the answer rests on. */
export function accountRows(server: Server, project: ProjectState): Row[] {
  const { root, name, account, unsaved = false, automatic } = project;
  // This row stands in for the welcome text, which VS Code hides as soon as there is any row.
  if (!account) {
    const tooltip = 'Runs the tests in an isolated copy, with the change and without it.';
    return [actionRow('Judge My Latest Change', commandOf('replayLast', { root }), { tooltip })];
  }
  const { state, text, base, next, checkId, tests } = account;
  const look = lookOfAccount(account);
  const check = checkId === undefined ? undefined : { root, id: checkId };
  const addresses = check && server.check(check)?.needsAccess;
  const context = { id: `${root} tests`, root, check, dimmed: unsaved, isHollow: state === 'hollow' };
  const allTests = async (): Promise<typeof tests> => {
    const id = account.checkIds.find((each) => server.check({ root, id: each })?.counts);
    return (id && (await server.ask('probative/report', { root, id }))?.tests) || [];
  };
  const rows = [
    actionRow(inert(`${name}: ${subjectOf(account)}`), commandOf('chooseChange', { root }), {
      iconPath: new vscode.ThemeIcon('git-compare'),
      tooltip: prose(`Compared with: ${base.label}. ${base.why}`, 'Select this to judge another change.'),
    }),
    {
      id: `${root} account`,
      label: look.headline,
      description: joined(
        unsaved && 'unsaved edits',
        account.extent?.short,
        !automatic && 'automatic replay is off',
      ),
      iconPath: iconOf(look, unsaved),
      tooltip: prose(text, unsaved && UNSAVED_NOTE),
      command: showReplay(check),
    },
    ...actionsOf(account).map(({ command, title, why = next?.text }) =>
      actionRow(title, commandOf(command, { root }), { tooltip: prose(why) }),
    ),
    addresses &&
      actionRow(inert(grantTitle(addresses)), commandOf('grantAccess', check), {
        iconPath: new vscode.ThemeIcon('unlock'),
        tooltip: prose(`The replay was isolated from a service. ${grantWarning(addresses)}`),
      }),
    ...fileRows(tests, context, account.moreTests),
    ...guardsRows(account.untouchedGuards, context, allTests),
  ];
  return rows.filter((row) => row !== undefined);
}
