import * as vscode from 'vscode';
import type { CheckId, ProjectState, ReplayOptions, ReplayTarget } from '../../server/protocol/messages';
import { isBusy, type Server } from '../server';
import type { ReplayPanel } from '../views/panel';
import { inert } from '../views/text';
import { pickProject, registerCommands } from './support';

const COPIED_NOTE_MS = 4_000;

type Choose = (root: string) => Promise<ReplayOptions | undefined> | ReplayOptions;

export function registerReplayCommands(server: Server, panel: ReplayPanel): vscode.Disposable {
  /** A command that replays the given check, else the last one, else a command that the user confirms. */
  const replayWith = (choose: Choose) => async (given?: CheckId) => {
    const project = await pickProject(server, given);
    const options = project && (await choose(project.root));
    const target =
      options && (given ?? (await lastCheckOrCommand(server, project, Object.keys(options).length > 0)));
    if (target) panel.show(await server.ask('probative/replay', { root: project.root, target, ...options }));
  };

  const withCommit =
    (field: 'base' | 'gold', placeholder: string): Choose =>
    async (root) => {
      const commit = await pickCommit(server, root, placeholder);
      return commit === undefined ? undefined : { [field]: commit };
    };

  /** A command for the given check, else the one in the panel, else the newest that has a verdict. */
  const withJudged =
    (act: (check: CheckId) => unknown) =>
    async (given = panel.focused) => {
      if (given) return act(given);
      const project = await pickProject(server);
      if (!project) return;
      const check = project.checks.find(({ verdict }) => verdict);
      if (!check)
        throw new Error(
          'No check has been replayed yet. Run your tests in the terminal, or run "Probative: Replay Last Check".',
        );
      return act({ root: project.root, id: check.id });
    };

  return registerCommands({
    replay: replayWith(() => ({})),
    replayLast: replayWith(() => ({})),
    replayAtParent: replayWith(() => ({ base: 'HEAD~1' })),
    replayAt: replayWith(
      withCommit('base', 'Choose the code from before the change, or type a branch, tag or commit'),
    ),
    replayAgainstFix: replayWith(
      withCommit('gold', 'Choose a commit that holds a known good fix, or type a branch, tag or commit'),
    ),
    replayTestAtCursor: () => replayTestAtCursor(server),
    cancelReplay: (check) => {
      const busy = server.projects.filter(({ root, checks }) =>
        check ? root === check.root : checks.some(isBusy),
      );
      return Promise.all(busy.map(({ root }) => server.ask('probative/cancel', { root })));
    },
    examineChange: replayWith(() => ({ thorough: true })),
    copyReport: withJudged(async (check) => {
      await vscode.env.clipboard.writeText(await server.ask('probative/reportMarkdown', check));
      vscode.window.setStatusBarMessage('$(check) The report is copied, as Markdown', COPIED_NOTE_MS);
    }),
    showReplay: withJudged((check) => panel.show(check)),
  });
}

/** With `renew`, a question about the code as it is now gets no answer from a stale check. */
async function lastCheckOrCommand(
  server: Server,
  { root, checks }: ProjectState,
  renew: boolean,
): Promise<ReplayTarget | undefined> {
  if (checks[0]) return { id: checks[0].id, renew };
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => server.projectOf(uri)?.root === root);
  const command = await vscode.window.showInputBox({
    title: 'Replay',
    prompt: 'No check has run here yet. Which command runs the tests?',
    value: (await server.ask('probative/testCommand', { root, near: folder?.uri.toString() })) ?? '',
    validateInput: (text) => (text.trim() ? undefined : 'Type a command, such as "npm test".'),
  });
  return command === undefined ? undefined : { command };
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

async function pickCommit(server: Server, root: string, placeholder: string): Promise<string | undefined> {
  const commits = (await server.ask('probative/commits', { root })).map(({ commit, subject, when }) => ({
    ref: commit,
    label: `$(git-commit) ${inert(subject)}`,
    description: `${commit.slice(0, 7)} · ${when}`,
  }));
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { ref: string }>();
  Object.assign(picker, { placeholder, items: commits, matchOnDescription: true });
  picker.onDidChangeValue((value) => {
    const ref = value.trim();
    const typed = { ref, label: inert(ref), description: 'as a branch, tag or commit' };
    picker.items = ref ? [...commits, typed] : commits;
  });
  picker.show();
  return new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.ref));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}
