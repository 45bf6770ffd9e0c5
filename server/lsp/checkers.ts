import path from 'node:path';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { DependencyChecker } from '../deps';
import { UserError } from '../platform/errors';
import { relativeInside } from '../platform/paths';
import { CONFIG_FILE, ConfigSyntaxError, readConfig } from '../project/config';
import type { Finding } from '../protocol/findings';
import { LANGUAGES } from '../languages';
import type { EditorSession } from './session';
import { notebookOf, pathOf, uriOf } from './uris';

/** A document that was never saved is checked as a file of its language in the first folder. */
const EXTENSIONS: Record<string, string> = {
  javascript: 'js',
  javascriptreact: 'jsx',
  typescript: 'ts',
  typescriptreact: 'tsx',
  vue: 'vue',
  svelte: 'svelte',
  python: 'py',
  rust: 'rs',
  go: 'go',
  java: 'java',
  c: 'c',
  cpp: 'cpp',
  shellscript: 'sh',
  markdown: 'md',
};

export interface Folder {
  root: string;
  checker: DependencyChecker;
}

/** A dependency checker for each of the window's folders. */
export class Checkers {
  /** Innermost first. */
  folders: Folder[] = [];

  constructor(private readonly session: EditorSession) {}

  setFolders(roots: string[]): void {
    const { trusted } = this.session.options;
    this.folders = roots
      .map(
        (root) =>
          this.folders.find((folder) => folder.root === root) ?? {
            root,
            checker: new DependencyChecker({ languages: LANGUAGES, root, trusted, offline: false }),
          },
      )
      .sort((a, b) => b.root.length - a.root.length);
  }

  folderOf(file: string | undefined): Folder | undefined {
    return file === undefined
      ? undefined
      : this.folders.find(({ root }) => relativeInside(root, file) !== undefined);
  }

  fileOf({ uri, languageId }: TextDocument): string | undefined {
    const root = this.folders.at(-1)?.root;
    if (!uri.startsWith('untitled:') || !root || !EXTENSIONS[languageId])
      return pathOf(uri) ?? notebookOf(uri);
    return path.join(root, `${encodeURIComponent(uri)}.${EXTENSIONS[languageId]}`);
  }

  /** A probative.json that can't be read stops every check. The error is reported once, on that file. */
  async guarded(
    { checker }: Folder,
    check: (checker: DependencyChecker) => Promise<Finding[]>,
  ): Promise<Finding[]> {
    const report = (findings: Finding[]): void =>
      this.session.diagnostics.set('configuration', uriOf(checker.configFile), findings);
    try {
      // A check that has nothing to do would not read the file, and would withdraw its error.
      readConfig(path.dirname(checker.configFile));
      const findings = await check(checker);
      report([]);
      return findings;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const line = error instanceof ConfigSyntaxError ? error.line : 1;
      const message = `${error.message} Nothing is checked until this is mended.`;
      const place = { file: CONFIG_FILE, line, column: 1, endLine: line + 1, endColumn: 1 };
      report([{ ...place, kind: 'unreadable-manifest', severity: 'error', name: CONFIG_FILE, message }]);
      return [];
    }
  }
}
