import * as vscode from 'vscode';
import { lookOfAccount, grantTitle, NEXT_ACTIONS, subjectOf, UNSAVED_NOTE } from '../../media/looks';
import { grantWarning } from '../../server/protocol/access';
import type { CheckId, ProjectState } from '../../server/protocol/messages';
import type { Server } from '../server';
import { iconOf, joined, type Row } from './row';
import { fileRows, guardsRows, showReplay } from './test-rows';
import { escapeMarkdown, inert, markdown } from './text';

function accessRows(server: Server, check: CheckId): Row[] {
  const addresses = server.check(check)?.needsAccess;
  if (!addresses) return [];
  const title = grantTitle(addresses);
  return [
    {
      id: `${check.root} access`,
      label: inert(title),
      iconPath: new vscode.ThemeIcon('unlock'),
      tooltip: markdown(escapeMarkdown(`The replay was isolated from a service. ${grantWarning(addresses)}`)),
      command: { command: 'probative.grantAccess', title, arguments: [check] },
    },
  ];
}

/** Stands in for the welcome text, which VS Code hides as soon as there is any row. */
function firstResultRow(root: string): Row {
  const title = 'Judge My Latest Change';
  return {
    id: `${root} first result`,
    label: title,
    iconPath: new vscode.ThemeIcon('arrow-right'),
    tooltip: 'Runs the tests in an isolated copy, with the change and without it.',
    command: { command: 'probative.replayLast', title, arguments: [{ root }] },
  };
}

/** The account's answer and its base, the next step, and the tests that it rests on. */
export function accountRows(
  server: Server,
  { root, account, unsaved = false, automatic }: ProjectState,
): Row[] {
  if (!account) return [firstResultRow(root)];
  const { state, text, base, next, checkId, tests } = account;
  const look = lookOfAccount(account);
  const check = checkId === undefined ? undefined : { root, id: checkId };
  const headline: Row = {
    id: `${root} account`,
    label: look.headline,
    description: joined(
      unsaved && 'unsaved edits',
      account.extent?.short,
      // With one repository, the line above the tree says this.
      server.projects.length > 1 && subjectOf(account),
      !automatic && 'automatic replay is off',
    ),
    iconPath: iconOf(look, unsaved),
    tooltip: markdown(
      escapeMarkdown(text),
      `Compared with: ${escapeMarkdown(`${base.label}. ${base.why}`)}`,
      unsaved && UNSAVED_NOTE,
    ),
    command: showReplay(check),
  };
  const action = next && NEXT_ACTIONS[next.kind];
  const step: Row | undefined = action && {
    id: `${root} next`,
    label: action.title,
    iconPath: new vscode.ThemeIcon('arrow-right'),
    tooltip: markdown(escapeMarkdown(next.text)),
    command: { command: `probative.${action.command}`, title: action.title, arguments: [{ root }] },
  };
  const context = { id: `${root} tests`, root, check, dimmed: unsaved, isHollow: state === 'hollow' };
  const allTests = async (): Promise<typeof tests> => {
    const id = account.checkIds.find((each) => server.check({ root, id: each })?.counts);
    return (id && (await server.ask('probative/report', { root, id }))?.tests) || [];
  };
  return [
    headline,
    ...(step ? [step] : []),
    ...(check ? accessRows(server, check) : []),
    ...fileRows(tests, context, account.moreTests),
    ...guardsRows(account.untouchedGuards, context, allTests),
  ];
}
