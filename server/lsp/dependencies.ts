import path from 'node:path';
import type { Hover, Position } from 'vscode-languageserver/node';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { DependencyChecker, WATCHED_GLOBS } from '../deps';
import { UserError } from '../platform/errors';
import { relativeInside, toPosix } from '../platform/paths';
import { CONFIG_FILE, globMatcher } from '../project/config';
import type { Finding } from '../protocol/findings';
import { rangeOf } from './diagnostics';
import type { Session } from './session';
import { LiveChecks, type Occasion } from './typing';
import { pathOf, uriOf } from './uris';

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

const affectsOthers = globMatcher(WATCHED_GLOBS);

interface Folder {
  root: string;
  checker: DependencyChecker;
}

type ScanOptions = Parameters<DependencyChecker['checkFiles']>[1];

/** Keeps the dependency findings of open documents, and of files written on disk, up to date. */
export class Dependencies {
  /** Innermost first. */
  private folders: Folder[] = [];
  private readonly live: LiveChecks;

  constructor(private readonly session: Session) {
    this.live = new LiveChecks(session, (...args) => this.checkDocument(...args));
    session.documents.onDidClose(({ document }) => void this.close(document).catch(session.logFault));
  }

  setFolders(roots: string[]): void {
    const { trusted } = this.session.options;
    this.folders = roots
      .map(
        (root) =>
          this.folders.find((folder) => folder.root === root) ?? {
            root,
            checker: new DependencyChecker({ root, trusted, offline: false }),
          },
      )
      .sort((a, b) => b.root.length - a.root.length);
    for (const uri of this.session.diagnostics.urisOf('dependencies')) {
      if (!this.folderOf(pathOf(uri))) this.publish(uri, []);
    }
    this.live.recheck();
  }

  checkerOf(file: string | undefined): DependencyChecker | undefined {
    return this.folderOf(file)?.checker;
  }

  async filesChanged(files: string[]): Promise<void> {
    for (const folder of this.folders) {
      const own = files.filter((file) => this.folderOf(file) === folder);
      if (own.length === 0) continue;
      folder.checker.invalidate(own);
      await this.checkOnDisk(folder, [...own, ...this.filesWithFindings(folder)]);
    }
    this.live.recheck();
  }

  /** For when anything may have changed unseen: an install outside the folder, or the network. */
  async refresh(): Promise<void> {
    for (const folder of this.folders) folder.checker.invalidate();
    this.live.recheck();
    for (const folder of this.folders) await this.checkOnDisk(folder, this.filesWithFindings(folder));
  }

  async checkWorkspace(options: ScanOptions): Promise<Finding[]> {
    const findings: Finding[][] = [];
    for (const folder of this.folders) {
      folder.checker.invalidate();
      findings.push(
        this.publishScan(folder, [folder.root], await folder.checker.checkFiles(undefined, options)),
      );
    }
    this.live.recheck();
    return findings.flat();
  }

  /** The terminal's own variables decide which registry its installs ask, so each command has a checker of its own. */
  async checkCommand(line: string, directory: string, env: NodeJS.ProcessEnv): Promise<Finding[]> {
    const root = this.folderOf(directory)?.root;
    const { trusted } = this.session.options;
    return root
      ? new DependencyChecker({ root, trusted, offline: false, env }).checkCommand(line, directory)
      : [];
  }

  async hover(document: TextDocument, { line, character }: Position): Promise<Hover | undefined> {
    const file = this.fileOf(document);
    // The name under the cursor may be half-typed, and a hover would look it up.
    if (!file || this.live.isTyping(document)) return undefined;
    const known = await this.checkerOf(file)?.explain(file, document.getText(), line + 1, character + 1);
    return (
      known && {
        range: rangeOf(known.span),
        contents: { kind: 'plaintext', value: `Probative: ${known.notes.join(' ')}` },
      }
    );
  }

  fileOf({ uri, languageId }: TextDocument): string | undefined {
    const root = this.folders.at(-1)?.root;
    if (!uri.startsWith('untitled:') || !root || !EXTENSIONS[languageId]) return pathOf(uri);
    return path.join(root, `${encodeURIComponent(uri)}.${EXTENSIONS[languageId]}`);
  }

  private folderOf(file: string | undefined): Folder | undefined {
    return file === undefined
      ? undefined
      : this.folders.find(({ root }) => relativeInside(root, file) !== undefined);
  }

  private filesWithFindings(folder: Folder): string[] {
    return this.session.diagnostics
      .urisOf('dependencies')
      .flatMap((uri) => pathOf(uri) ?? [])
      .filter((file) => this.folderOf(file) === folder);
  }

  private async checkDocument(
    document: TextDocument,
    signal: AbortSignal,
    { edited, cursor }: Occasion,
  ): Promise<void> {
    const file = this.fileOf(document);
    const folder = this.folderOf(file);
    if (!file || !folder) return;
    const place = cursor && { line: cursor.line + 1, column: cursor.character + 1 };
    const findings = await this.guarded(folder, (checker) =>
      checker.checkText(file, document.getText(), { cursor: place, signal }),
    );
    if (signal.aborted) return;
    this.session.diagnostics.set('dependencies', document.uri, findings, { always: edited });
    if (edited && !cursor && affectsOthers(toPosix(file).replace(/^\/+/, ''))) this.live.recheck(document);
  }

  private async close(document: TextDocument): Promise<void> {
    const file = this.fileOf(document);
    const folder = this.folderOf(file);
    const hadFindings = this.session.diagnostics.findingsOf('dependencies', document.uri).length > 0;
    this.publish(document.uri, []);
    if (!file || !folder) return;
    folder.checker.close(file);
    this.live.recheck();
    if (hadFindings) await this.checkOnDisk(folder, [file]);
  }

  private async checkOnDisk(folder: Folder, paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    this.publishScan(
      folder,
      paths,
      await this.guarded(folder, (checker) => checker.checkFiles(paths, { listedOnly: true })),
    );
  }

  /** Replaces the findings of all closed files at or under `paths`. An open one has its own, from the editor's text. */
  private publishScan(folder: Folder, paths: string[], findings: Finding[]): Finding[] {
    const scanned = new Set(paths);
    const isScanned = (file: string): boolean =>
      scanned.has(file) || (path.dirname(file) !== file && isScanned(path.dirname(file)));
    const byFile = new Map(
      this.filesWithFindings(folder)
        .filter(isScanned)
        .map((file) => [file, [] as Finding[]]),
    );
    for (const finding of findings) {
      const file = path.resolve(folder.root, finding.file);
      byFile.set(file, [...(byFile.get(file) ?? []), finding]);
    }
    const open = new Set(this.session.documents.keys().map(pathOf));
    const own = [...byFile].filter(([file]) => this.folderOf(file) === folder);
    for (const [file, found] of own) if (!open.has(file)) this.publish(uriOf(file), found);
    return own.flatMap(([, found]) => found);
  }

  private publish(uri: string, findings: Finding[]): void {
    this.session.diagnostics.set('dependencies', uri, findings);
  }

  /** A probative.json that can't be read stops every check, so that is said once, on the file itself. */
  private async guarded(
    { checker }: Folder,
    check: (checker: DependencyChecker) => Promise<Finding[]>,
  ): Promise<Finding[]> {
    const report = (findings: Finding[]): void =>
      this.session.diagnostics.set('configuration', uriOf(checker.configFile), findings);
    try {
      const findings = await check(checker);
      report([]);
      return findings;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const line = Number(/line (\d+)/.exec(error.message)?.[1] ?? 1);
      const message = `${error.message} Nothing is checked until this is mended.`;
      report([
        {
          kind: 'unreadable-manifest',
          severity: 'error',
          name: CONFIG_FILE,
          file: CONFIG_FILE,
          message,
          line,
          column: 1,
          endLine: line + 1,
          endColumn: 1,
        },
      ]);
      return [];
    }
  }
}
