// VS Code reads links, icons and Markdown in several kinds of label. A project's text must stay text in each.
import * as vscode from 'vscode';

const BREAK = '\u200b';

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** For notifications, which follow `[label](target)`, and for labels that draw `$(icon)`. */
export function inert(text: string): string {
  return oneLine(text).replace(/([\]$])\(/g, `$1${BREAK}(`);
}

/** For Markdown, where a bare address would be a link too. */
export function escapeMarkdown(text: string): string {
  return inert(text)
    .replace(/(:(?=\/\/)|www(?=\.)|@(?=[\w-]+\.))/gi, `$1${BREAK}`)
    .replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

export function codeBlock(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** Paragraphs that are Markdown already. Its links can run only the command that opens the panel. */
export function markdown(...paragraphs: (string | false | undefined)[]): vscode.MarkdownString {
  const text = new vscode.MarkdownString(paragraphs.filter(Boolean).join('\n\n'), true);
  text.isTrusted = { enabledCommands: ['probative.showReplay'] };
  return text;
}

/** Paragraphs of plain text, for a tooltip. */
export function prose(...paragraphs: (string | false | undefined)[]): vscode.MarkdownString {
  return markdown(...paragraphs.map((text) => text && escapeMarkdown(text)));
}

export function notify<T extends string>(
  level: 'information' | 'warning' | 'error',
  message: string,
  ...choices: T[]
): Thenable<T | undefined> {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { information: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[
    level
  ];
  return show(inert(message), ...choices);
}

/** Asks in a modal dialog. Returns whether the user chose the action. */
export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  const options = { modal: true, detail: inert(detail) };
  return (await vscode.window.showWarningMessage(inert(question), options, action)) === action;
}

/** A time of day, which unlike "2 minutes ago" needs no timer to stay true. */
export function timeOf(at: number): string {
  const date = new Date(at);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(vscode.env.language, { timeStyle: 'short' })
    : date.toLocaleDateString(vscode.env.language, { month: 'short', day: 'numeric' });
}
