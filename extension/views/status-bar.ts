import * as vscode from 'vscode';
import { checkTitle, LOOKS } from '../../media/looks';
import type { ProjectState } from '../../server/protocol/messages';
import { isBusy, type Server } from '../server';
import { STATUS_LOOKS } from './status';
import { escapeMarkdown, markdown } from './text';

const SHOW_SIDEBAR = 'probative.checks.focus';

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
    const { root, status, checks } = project;
    if (!status)
      return show(
        'circle-large',
        'No checks',
        'Run your tests in the terminal, and they are replayed.',
        SHOW_SIDEBAR,
      );
    const check = checks.find(({ id }) => id === status.checkId);
    const busy = checks.find(isBusy);
    const open = (id: string): vscode.Command => ({
      command: 'probative.showReplay',
      title: 'Show Replay',
      arguments: [{ root, id }],
    });
    if (busy) {
      const words = busy.verdict ? `${checkTitle(busy.verdict)} (provisional)` : 'Replaying';
      return show('loading~spin', words, `Replaying ${busy.command}`, open(busy.id));
    }
    if (check?.verdict && !check.stale) {
      return show(LOOKS[check.verdict].codicon, checkTitle(check.verdict), status.text, open(check.id));
    }
    const { codicon, word } = STATUS_LOOKS[status.state];
    show(codicon, word, status.text, SHOW_SIDEBAR);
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
