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
