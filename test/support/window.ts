import type { ChangeMark, ProjectState, TestMark } from '../../server/protocol/messages';
import { startLanguageServer } from './lsp';

/** An editor window on one folder, as the language server sees it. */
export async function windowOn(folder: string, env: NodeJS.ProcessEnv, options?: object) {
  const editor = await startLanguageServer([folder], env, options);
  /** Each view is read once the server has finished its work. */
  const ask = (method: string, params?: object) => editor.idle().then(() => editor.ask(method, params));
  const projects = async (): Promise<ProjectState[]> => (await ask('probative/projects')).projects;
  const [{ root }] = (await editor.ask('probative/projects')).projects as ProjectState[];
  return {
    ...editor,
    findings: (file: string) => editor.idle().then(() => editor.findings(file)),
    report: (id?: string): Promise<string> => ask('probative/reportMarkdown', { root, id }),
    root,
    projects,
    account: async () => (await projects())[0].account,
    newest: async () => (await projects())[0].checks[0],
    marks: (file: string): Promise<{ tests: TestMark[]; changes: ChangeMark[] }> =>
      ask('probative/marks', { uri: editor.uriOf(file) }),
    run: async (line: string, exitCode = 0) => (await editor.startCommand(line))(exitCode),
  };
}
