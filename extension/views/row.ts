import * as vscode from 'vscode';
import type { Hue } from '../../media/looks';

/** A line of the sidebar. */
export interface Row extends vscode.TreeItem {
  children?: () => Row[] | Promise<Row[]>;
}

export const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export function iconOf({ codicon, hue }: { codicon: string; hue: Hue }, dimmed = false): vscode.ThemeIcon {
  return new vscode.ThemeIcon(
    codicon,
    new vscode.ThemeColor(dimmed ? 'disabledForeground' : `charts.${hue}`),
  );
}

export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** Our command `probative.NAME`, as a row or a status item runs it. */
export function commandOf(name: string, subject?: object): vscode.Command {
  return { command: `probative.${name}`, title: name, arguments: [subject] };
}

export function openCommand(uri: vscode.Uri, selection: vscode.Range): vscode.Command {
  return { command: 'vscode.open', title: 'Open', arguments: [uri, { selection }] };
}

export function actionRow(label: string, command: vscode.Command, more?: Row): Row {
  return { label, command, iconPath: new vscode.ThemeIcon('arrow-right'), ...more };
}

/** A row that folds others, and is closed at first unless `more` says otherwise. An empty group has no row. */
export function groupRows(id: string, label: string, codicon: string, rows: Row[], more?: Row): Row[] {
  const iconPath = new vscode.ThemeIcon(codicon);
  return rows.length > 0
    ? [{ id, label, iconPath, collapsibleState: Collapsed, children: () => rows, ...more }]
    : [];
}
