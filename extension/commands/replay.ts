import * as vscode from 'vscode';
import { isBusy } from '../../server/protocol/checks';
import type { ReplayOptions, ReplayTarget, Scope } from '../../server/protocol/messages';
import type { Server } from '../server';
import type { ReplayPanel } from '../views/panel';
import { inert, notify } from '../views/text';
import { pickProject, registerCommands, type Subject } from './support';

const COPIED_NOTE_MS = 4_000;
const OPEN_CHAT = 'workbench.action.chat.open';
const ROLES = { base: 'before the change', present: 'has the change already' };

const CHANGES: (vscode.QuickPickItem & { scope: Scope })[] = [
  { scope: 'uncommitted', label: 'Uncommitted changes' },
  { scope: 'last-commit', label: 'The last commit', description: 'that changed code' },
  { scope: 'branch', label: 'This branch', description: 'since it left the main branch, or was last pushed' },
];

type Choose = (root: string) => Promise<ReplayOptions | undefined> | ReplayOptions;

export function registerReplayCommands(server: Server, panel: ReplayPanel): vscode.Disposable {
  /** A command that replays the given check, else the last one, else the project's test command. */
  const replayWith = (choose: Choose) => async (given?: Subject) => {
    const project = await pickProject(server, given);
    const options = project && (await choose(project.root));
    const target = options && (given?.id ? { id: given.id } : await usualTarget(server, project.root));
    if (target) panel.show(await server.ask('probative/replay', { root: project.root, target, ...options }));
  };

  const withCommit =
    (field: 'base' | 'gold', placeholder: string): Choose =>
    async (root) => {
      const commit = await pickCommit(server, root, field, placeholder);
      return commit === undefined ? undefined : { [field]: commit };
    };

  return registerCommands({
    replay: replayWith(() => ({})),
    replayLast: replayWith(() => ({})),
    chooseChange: replayWith(async () => {
      const picked = await vscode.window.showQuickPick(CHANGES, {
        placeHolder: 'Which change should be judged?',
      });
      return picked && { scope: picked.scope };
    }),
    replayAtParent: replayWith(() => ({ base: 'HEAD~1' })),
    replayAt: replayWith(
      withCommit('base', 'Choose the code from before the change, or type a branch, tag or commit'),
    ),
    replayAgainstFix: replayWith(
      withCommit('gold', 'Choose a commit that holds a known good fix, or type a branch, tag or commit'),
    ),
    askForTest: (given) => askForTest(server, given),
    replayTestAtCursor: () => replayTestAtCursor(server),
    cancelReplay: (check) => {
      const busy = server.projects.filter(({ root, checks }) =>
        check ? root === check.root : checks.some(isBusy),
      );
      return Promise.all(busy.map(({ root }) => server.ask('probative/cancel', { root })));
    },
    examineChange: replayWith(() => ({ thorough: true })),
    copyReport: (given = panel.focused) => copyReport(server, given),
    showReplay: (given = panel.focused) => showReplay(server, panel, given),
  });
}

async function copyReport(server: Server, given: Subject | undefined): Promise<void> {
  const project = await pickProject(server, given);
  if (!project) return;
  const report = await server.ask('probative/reportMarkdown', { root: project.root, id: given?.id });
  await vscode.env.clipboard.writeText(report);
  vscode.window.setStatusBarMessage('$(check) The report is copied, as Markdown', COPIED_NOTE_MS);
}

/** Shows the given check, else the one that the account rests on, else the newest that has a verdict. */
async function showReplay(server: Server, panel: ReplayPanel, given: Subject | undefined): Promise<void> {
  const project = await pickProject(server, given);
  if (!project) return;
  const id = given?.id ?? project.account?.checkId ?? project.checks.find(({ verdict }) => verdict)?.id;
  if (!id)
    throw new Error(
      'No check has been replayed yet. Run your tests in the terminal, or run "Probative: Replay Last Check".',
    );
  panel.show({ root: project.root, id });
}

/** The last check's command, to be run on the present code, else the project's own, else one that the user types. */
async function usualTarget(server: Server, root: string): Promise<ReplayTarget | undefined> {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => server.projectOf(uri)?.root === root);
  const found = await server.ask('probative/usualTarget', { root, near: folder?.uri.toString() });
  if (found) return found;
  const command = await vscode.window.showInputBox({
    title: 'Replay',
    prompt: 'Probative found no test command in this project. Which command runs the tests?',
    validateInput: (text) => (text.trim() ? undefined : 'Type a command, such as "npm test".'),
  });
  return command === undefined ? undefined : { command };
}

/** Nothing is sent: the request waits in the chat's box, or on the clipboard where there is no chat. */
async function askForTest(server: Server, given: Subject | undefined): Promise<void> {
  const project = await pickProject(server, given);
  if (!project) return;
  const query = await server.ask('probative/requestForTest', { root: project.root });
  const hasChat =
    !vscode.workspace.getConfiguration('chat').get('disableAIFeatures') &&
    (await vscode.commands.getCommands()).includes(OPEN_CHAT);
  if (hasChat) return vscode.commands.executeCommand(OPEN_CHAT, { query, isPartialQuery: true });
  await vscode.env.clipboard.writeText(query);
  void notify('information', 'The request for a test is copied. Paste it to your agent.');
}

async function replayTestAtCursor(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error('Put the cursor in a test first.');
  const project = await pickProject(server);
  if (!project) return;
  // A replay runs what is on disk.
  if (editor.document.isDirty) await editor.document.save();
  const target = { uri: editor.document.uri.toString(), line: editor.selection.active.line + 1 };
  await server.ask('probative/replay', { root: project.root, target });
}

async function pickCommit(
  server: Server,
  root: string,
  field: 'base' | 'gold',
  placeholder: string,
): Promise<string | undefined> {
  const commits = (await server.ask('probative/commits', { root })).map(
    ({ commit, subject, when, role }) => ({
      ref: commit,
      role,
      label: `$(git-commit) ${inert(subject)}`,
      description: [commit.slice(0, 7), when, role && ROLES[role]].filter(Boolean).join(' · '),
    }),
  );
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { ref: string }>();
  Object.assign(picker, { placeholder, items: commits, matchOnDescription: true });
  const usual = commits.find(({ role }) => field === 'base' && role === 'base');
  if (usual) picker.activeItems = [usual];
  picker.onDidChangeValue((value) => {
    const ref = value.trim();
    const typed = { ref, label: inert(ref), description: 'as a branch, tag or commit' };
    // VS Code would rank the typed text above the commit that it matches. A branch's name has no space.
    const isListed = /^[^{:]*\s/.test(ref) || commits.some((each) => each.ref.startsWith(ref));
    picker.items = isListed ? commits : [...commits, typed];
  });
  picker.show();
  return new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.ref));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}
