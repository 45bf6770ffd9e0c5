import * as vscode from 'vscode';
import { inert } from './text';

const ANSWER = 'probative.answer';
const waiting = new Map<string, (choice: number) => void>();

export function registerPrompts(): vscode.Disposable {
  return vscode.commands.registerCommand(ANSWER, (id: string, choice: number) => waiting.get(id)?.(choice));
}

/**
 * A question that stays in sight until it is answered or `until` comes. A plain notification slips away after some
 * seconds and can't be taken back, so this is a progress notification with links.
 */
export async function prompt<T extends string>(
  message: string,
  choices: T[],
  until: Promise<unknown>,
): Promise<T | undefined> {
  const id = crypto.randomUUID();
  const answer = new Promise<T | undefined>((resolve) => {
    waiting.set(id, (choice) => resolve(choices[choice]));
    void until.then(() => resolve(undefined));
  });
  const links = choices.map(
    (label, at) => `[${label}](command:${ANSWER}?${encodeURIComponent(JSON.stringify([id, at]))})`,
  );
  const title = `${inert(message)} ${links.join(' · ')}`;
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => answer);
  waiting.delete(id);
  return answer;
}
