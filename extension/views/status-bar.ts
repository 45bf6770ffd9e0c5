import * as vscode from 'vscode';
import { lookOfAccount, subjectOf, UNSAVED_NOTE } from '../../media/looks';
import { isBusy } from '../../server/protocol/checks';
import type { ProjectState } from '../../server/protocol/messages';
import type { Server } from '../server';
import { showReplay } from './test-rows';
import { escapeMarkdown, markdown } from './text';

const SHOW_SIDEBAR = 'probative.checks.focus';
const NOTHING_YET = 'Run your tests in the terminal to see which of them fail without your change.';

export function showStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left, -10);
  item.name = 'Probative';

  function show(codicon: string, words: string, detail: string, command: string | vscode.Command): void {
    item.text = `$(${codicon}) ${words}`;
    item.tooltip = markdown('**Probative**', escapeMarkdown(detail));
    item.accessibilityInformation = { label: `Probative: ${words}. ${detail}` };
    item.command = command;
    item.show();
  }

  function update(): void {
    if (server.stopped) return show('warning', 'Probative stopped', 'The log says why.', 'probative.showLog');
    const project = projectInView(server);
    if (!project || project.problem) return item.hide();
    const { root, account, checks, unsaved } = project;
    if (!account) return show('circle-large', 'Probative', NOTHING_YET, SHOW_SIDEBAR);
    const { text, next, checkId, extent } = account;
    const { codicon, word } = lookOfAccount(account);
    const words = extent ? `${word} · ${extent.short}` : word;
    show(
      checks.some(isBusy) ? 'loading~spin' : unsaved ? 'circle-large' : codicon,
      unsaved ? `${words} (unsaved edits)` : words,
      [`${project.name}, ${subjectOf(account)}:`, text, unsaved ? UNSAVED_NOTE : next?.text]
        .filter(Boolean)
        .join(' '),
      showReplay(checkId === undefined ? undefined : { root, id: checkId }) ?? SHOW_SIDEBAR,
    );
  }

  return vscode.Disposable.from(
    item,
    server.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
  );
}

/** The one that is replaying, else the active file's, else the one with the newest check. */
function projectInView(server: Server): ProjectState | undefined {
  const newest = (project: ProjectState): number => project.checks[0]?.at ?? 0;
  return (
    server.projects.find(({ checks }) => checks.some(isBusy)) ??
    server.projectOf(vscode.window.activeTextEditor?.document.uri) ??
    server.projects.filter(({ problem }) => !problem).sort((a, b) => newest(b) - newest(a))[0]
  );
}
