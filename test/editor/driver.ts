// A second extension, through which a test learns that a terminal's command has ended and that Probative has finished
// its work. It keeps both counts in the label of a blank status item, and a click on the item waits for Probative.
import fs from 'node:fs';
import { strToU8, zipSync } from 'fflate';

const MANIFEST = {
  name: 'driver',
  publisher: 'test',
  version: '1.0.0',
  engines: { vscode: '^1.101.0' },
  main: 'main.js',
  activationEvents: ['onStartupFinished'],
  capabilities: { untrustedWorkspaces: { supported: true } },
};

const MAIN = `
const vscode = require('vscode');
exports.activate = () => {
  const counts = { ended: 0, idle: 0 };
  const item = vscode.window.createStatusBarItem('counts', vscode.StatusBarAlignment.Left, -20);
  const show = () => (item.accessibilityInformation = { label: JSON.stringify(counts) });
  vscode.window.onDidEndTerminalShellExecution(() => show(counts.ended++));
  vscode.commands.registerCommand('driver.idle', async () => {
    await (await vscode.extensions.getExtension('probative.probative').activate()).idle();
    show(counts.idle++);
  });
  show();
  Object.assign(item, { text: '$(blank)', command: 'driver.idle' }).show();
};`;

export function writeDriver(file: string) {
  const files = { 'package.json': strToU8(JSON.stringify(MANIFEST)), 'main.js': strToU8(MAIN) };
  fs.writeFileSync(file, zipSync({ extension: files }));
  return file;
}
