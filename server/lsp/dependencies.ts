import path from 'node:path';
import pLimit from 'p-limit';
import type { Hover, Position } from 'vscode-languageserver/node';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { watchedGlobs, type DependencyChecker } from '../deps';
import { toPosix } from '../platform/paths';
import { globMatcher } from '../project/config';
import type { Finding } from '../protocol/findings';
import { LANGUAGES } from '../languages';
import type { Checkers, Folder } from './checkers';
import { DEPENDENCY_FINDERS, rangeOf } from './diagnostics';
import { findingsInCell } from './notebook-cells';
import type { EditorSession } from './session';
import type { DocumentCheck, LiveChecks } from './typing';
import { notebookOf, pathOf, uriOf } from './uris';

const isWatched = globMatcher(watchedGlobs(LANGUAGES));

/** Whether the file is a manifest, a lockfile or a setting, on which the findings of other files rest. */
export const affectsOthers = (file: string): boolean => isWatched(toPosix(file).replace(/^\/+/, ''));

type ScanOptions = Parameters<DependencyChecker['checkFiles']>[1];

/** Keeps the dependency findings of open documents, and of files written on disk, up to date. */
export class Dependencies {
  /** The version in which the deep look found a document clean. One with findings may be mended by any other file. */
  private cleanAt = new WeakMap<TextDocument, number>();
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly session: EditorSession,
    private readonly checkers: Checkers,
    private readonly live: LiveChecks,
  ) {
    live.add(this.checkDocument);
    session.documents.onDidClose(({ document }) => void session.work.track(this.close(document)));
  }

  setFolders(roots: string[]): void {
    this.checkers.setFolders(roots);
    for (const uri of this.session.diagnostics.urisOf(DEPENDENCY_FINDERS)) {
      if (!this.checkers.folderOf(pathOf(uri) ?? notebookOf(uri))) this.clear(uri);
    }
    this.live.recheck(this.checkDocument);
  }

  /**
   * Checks `files`, the files that have findings, and the open documents. `written` names what has changed on disk.
   * Without it anything may have, as after a global install. `flagged` files had findings in an earlier window.
   */
  async recheck(files: string[] = [], { written, flagged }: Record<string, string[]> = {}): Promise<void> {
    const within = (folder: Folder, list: string[]): string[] =>
      list.filter((file) => this.checkers.folderOf(file) === folder);
    const folders = this.checkers.folders.filter((folder) => !written || within(folder, written).length > 0);
    // Compilers are asked only about saved text, so a save calls for another deep look.
    for (const document of this.session.documents.all())
      if (written?.includes(this.checkers.fileOf(document) ?? '')) this.cleanAt.delete(document);
    for (const folder of folders) folder.checker.invalidate(written && within(folder, written));
    this.live.recheck(this.checkDocument);
    for (const folder of folders)
      await this.checkOnDisk(folder, [...within(folder, files), ...this.filesWithFindings(folder)], flagged);
  }

  /** Makes the next check take the deep look at clean documents too. */
  forgetClean(): void {
    this.cleanAt = new WeakMap();
  }

  /** Checks every line of every file, and asks again the registries that have failed. Returns all that it found. */
  async checkWorkspace(options: ScanOptions & { signal: AbortSignal }): Promise<Finding[]> {
    const { documents, diagnostics } = this.session;
    for (const folder of this.checkers.folders) {
      const { checker, root } = folder;
      checker.invalidate();
      checker.forgetFailures();
      this.publishScan(folder, [root], await checker.checkFiles(undefined, { ...options, everyLine: true }));
    }
    this.forgetClean();
    for (const document of documents.all())
      await this.checkDocument(document, options.signal, { edited: false });
    return diagnostics
      .urisOf(DEPENDENCY_FINDERS)
      .flatMap((uri) => diagnostics.findingsOf(DEPENDENCY_FINDERS, uri));
  }

  async hover(document: TextDocument, { line, character }: Position): Promise<Hover | undefined> {
    const file = this.checkers.fileOf(document);
    // The name under the cursor may be half-typed, and a hover would look it up.
    if (!file || this.live.isTyping(document)) return undefined;
    const known = await this.checkers
      .folderOf(file)
      ?.checker.explain(file, document.getText(), line + 1, character + 1);
    // The hover shows the place's findings already.
    const shown = this.session.diagnostics
      .findingsOf(DEPENDENCY_FINDERS, document.uri)
      .filter((each) => each.line === line + 1);
    const notes = known?.notes.filter((note) => !shown.some(({ message }) => message.includes(note)));
    if (
      !known ||
      !notes?.length ||
      shown.some(({ name, severity }) => name === known.name && severity === 'hint')
    )
      return undefined;
    return {
      range: rangeOf(known.span),
      contents: { kind: 'plaintext', value: `Probative: ${notes.join(' ')}` },
    };
  }

  filesWithFindings(folder: Folder): string[] {
    return this.session.diagnostics
      .urisOf(DEPENDENCY_FINDERS)
      .flatMap((uri) => pathOf(uri) ?? [])
      .filter((file) => this.checkers.folderOf(file) === folder);
  }

  private readonly checkDocument: DocumentCheck = async (document, signal, { edited, cursor }) => {
    const file = this.checkers.fileOf(document);
    const folder = this.checkers.folderOf(file);
    if (!file || !folder) return;
    const { uri, version } = document;
    const [{ diagnostics, documents }, text, isCell] = [this.session, document.getText(), notebookOf(uri)];
    if (isCell && cursor) return;
    const place = cursor && { line: cursor.line + 1, column: cursor.character + 1 };
    const findings = await this.checkers.guarded(folder, (checker) => {
      const check = (whole: string): Promise<Finding[]> =>
        checker.checkText(file, whole, { cursor: place, signal });
      return isCell ? findingsInCell(document, documents.all(), check) : check(text);
    });
    if (signal.aborted || documents.get(uri) !== document) return;
    // Half-typed code can hide the names below it, so the earlier findings stay until the typing pauses.
    diagnostics.set(cursor ? 'typing' : 'dependencies', uri, findings, text);
    // The cells now show what was found in the saved notebook.
    if (isCell && !documents.get(uriOf(file))) this.clear(uriOf(file));
    if (cursor || isCell) return;
    diagnostics.set('typing', uri, []);
    if (edited && affectsOthers(file)) this.live.recheck(this.checkDocument, document);
    await this.inTurn(async () => {
      const { cleanAt } = this;
      if (signal.aborted || cleanAt.get(document) === version) return;
      const deep = await this.checkers.guarded(folder, (checker) => checker.lookDeep(file, text));
      if (deep.length === 0) cleanAt.set(document, version);
      if (documents.get(uri) === document) diagnostics.set('deep', uri, deep, text);
    });
  };

  private async close(document: TextDocument): Promise<void> {
    const file = this.checkers.fileOf(document);
    const folder = this.checkers.folderOf(file);
    const hadFindings = this.session.diagnostics.findingsOf(DEPENDENCY_FINDERS, document.uri).length > 0;
    this.clear(document.uri);
    if (!file || !folder) return;
    folder.checker.close(file);
    this.live.recheck(this.checkDocument);
    if (hadFindings) await this.checkOnDisk(folder, [file], [file]);
  }

  /**
   * Skips open files, because what auto-save wrote may end in a half-typed name. The deep look reads only uncommitted
   * lines, so a file that may hold one of its findings is read whole. Otherwise a commit would hide the finding.
   */
  private async checkOnDisk(folder: Folder, files: string[], flagged: string[] = []): Promise<void> {
    const open = this.session.openFiles();
    const isReadWhole = (file: string): boolean =>
      flagged.includes(file) ||
      this.session.diagnostics
        .findingsOf(DEPENDENCY_FINDERS, uriOf(file))
        .some(({ kind }) => kind === 'missing-symbol' || kind === 'missing-module');
    const closed = files.filter((file) => !open.has(file));
    const whole = new Set(closed.filter(isReadWhole));
    if (closed.length === 0) return;
    const findings = await this.checkers.guarded(folder, async (checker) => {
      const found = await checker.checkFiles(closed, { listedOnly: true });
      if (whole.size === 0) return found;
      const rest = found.filter(({ file }) => !whole.has(path.resolve(folder.root, file)));
      return [...rest, ...(await checker.checkFiles([...whole], { listedOnly: true, everyLine: true }))];
    });
    this.publishScan(folder, closed, findings);
  }

  /** Replaces the findings of all closed files at or under `paths`. An open file keeps the findings of its text in the editor. */
  private publishScan(folder: Folder, paths: string[], findings: Finding[]): void {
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
    const open = this.session.openFiles();
    for (const [file, found] of byFile) {
      if (this.checkers.folderOf(file) === folder && !open.has(file))
        this.session.diagnostics.set('dependencies', uriOf(file), found);
    }
  }

  private clear(uri: string): void {
    for (const finder of DEPENDENCY_FINDERS) this.session.diagnostics.set(finder, uri, []);
  }
}
