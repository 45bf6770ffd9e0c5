import * as vscode from 'vscode';
import type { CheckId, ProjectState } from '../../server/protocol/messages';
import type { Server } from '../server';
import { inert, notify } from '../views/text';

/** A check, or only its project. */
export type Subject = Pick<CheckId, 'root'> & Partial<CheckId>;

/** A link passes the check, and a menu passes the sidebar's row. The palette passes nothing, and an editor's menu a URI. */
type Argument = Subject | { check: CheckId } | vscode.Uri | undefined;

/** Registers `probative.NAME` for each handler. What a handler throws is shown to the user. */
export function registerCommands(
  handlers: Record<string, (subject?: Subject) => unknown>,
): vscode.Disposable {
  const registrations = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`probative.${name}`, async (argument: Argument) => {
      try {
        await handler(checkOf(argument));
      } catch (error) {
        void notify('error', error instanceof Error ? error.message : String(error));
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}

function checkOf(argument: Argument): Subject | undefined {
  if (argument && 'check' in argument) return argument.check;
  return argument && 'root' in argument ? argument : undefined;
}

/** The project of `check`, else the only one, else the active file's, else the one that the user picks. */
export async function pickProject(server: Server, check?: Subject): Promise<ProjectState | undefined> {
  const { projects } = await server.ask('probative/projects', {});
  if (projects.length === 0) throw new Error('Open a folder first.');
  const project =
    projects.find(({ root }) => root === check?.root) ??
    (projects.length === 1 ? projects[0] : server.projectOf(vscode.window.activeTextEditor?.document.uri)) ??
    (await vscode.window.showQuickPick(
      projects.map((each) => ({ ...each, label: inert(each.name) })),
      { placeHolder: 'Choose a repository' },
    ));
  if (project?.problem) throw new Error(project.problem);
  return project;
}
