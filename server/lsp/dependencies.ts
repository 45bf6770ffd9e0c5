import path from 'node:path';
import type { Hover, Position } from 'vscode-languageserver/node';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { watchedGlobs, type DependencyChecker } from '../deps';
import { inOrder } from '../deps/findings';
import { toPosix } from '../platform/paths';
import { globMatcher } from '../project/config';
import type { Finding } from '../protocol/findings';
import { LANGUAGES } from '../languages';
import type { Checkers, Folder } from './checkers';
import { DeepFindings } from './deep-findings';
import { rangeOf } from './diagnostics';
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
  private readonly deep = new DeepFindings();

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
    for (const uri of this.session.diagnostics.urisOf('dependencies')) {
      if (!this.checkers.folderOf(pathOf(uri) ?? notebookOf(uri))) this.publish(uri, []);
    }
    this.live.recheck(this.checkDocument);
  }

  /** `importers` have not changed, but may import one of the files that were deleted. */
  async filesChanged(files: string[], importers: string[]): Promise<void> {
    for (const folder of this.checkers.folders) {
      const own = files.filter((file) => this.checkers.folderOf(file) === folder);
      if (own.length === 0) continue;
      folder.checker.invalidate(own);
      await this.checkOnDisk(folder, [
        ...own,
        ...importers.filter((file) => this.checkers.folderOf(file) === folder),
        ...this.filesWithFindings(folder),
      ]);
    }
    this.live.recheck(this.checkDocument);
  }

  /** Checks again after a change that no file event reports, such as a global install or a network that is back. */
  async refresh(): Promise<void> {
    for (const folder of this.checkers.folders) folder.checker.invalidate();
    this.live.recheck(this.checkDocument);
    for (const folder of this.checkers.folders)
      await this.checkOnDisk(folder, this.filesWithFindings(folder));
  }

  /** Checks these files and all open documents, though their text is the same. `flagged` files had findings earlier. */
  async checkAgain(files: string[], flagged: string[] = []): Promise<void> {
    for (const folder of this.checkers.folders) folder.checker.invalidate();
    this.recheckOpen();
    for (const folder of this.checkers.folders) {
      const own = files.filter((file) => this.checkers.folderOf(file) === folder);
      await this.checkOnDisk(folder, own, flagged);
    }
  }

  /** Checks every line of every file, and asks again the registries that have failed. Returns all that it found. */
  async checkWorkspace(options: ScanOptions): Promise<Finding[]> {
    const findings: Finding[][] = [];
    for (const folder of this.checkers.folders) {
      const { checker, root } = folder;
      checker.invalidate();
      checker.forgetFailures();
      const onDisk = await checker.checkFiles(undefined, { ...options, everyLine: true });
      findings.push(this.publishScan(folder, [root], onDisk));
    }
    for (const document of this.session.documents.all()) {
      const file = this.checkers.fileOf(document);
      const checker = this.checkers.folderOf(file)?.checker;
      if (!file || !checker) continue;
      const text = document.getText();
      if (notebookOf(document.uri)) findings.push(await this.cellFindings(document, file, checker));
      else findings.push(await checker.checkText(file, text), await checker.lookDeep(file, text));
    }
    this.recheckOpen();
    return findings.flat();
  }

  private recheckOpen(): void {
    for (const document of this.session.documents.all()) this.deep.outdate(document);
    this.live.recheck(this.checkDocument);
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
      .findingsOf('dependencies', document.uri)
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

  private filesWithFindings(folder: Folder): string[] {
    return this.session.diagnostics
      .urisOf('dependencies')
      .flatMap((uri) => pathOf(uri) ?? [])
      .filter((file) => this.checkers.folderOf(file) === folder);
  }

  private readonly checkDocument: DocumentCheck = async (document, signal, { edited, cursor }) => {
    const file = this.checkers.fileOf(document);
    const folder = this.checkers.folderOf(file);
    if (!file || !folder) return;
    if (notebookOf(document.uri)) return cursor ? undefined : this.checkCell(document, file, folder, signal);
    const place = cursor && { line: cursor.line + 1, column: cursor.character + 1 };
    const findings = await this.checkers.guarded(folder, (checker) =>
      checker.checkText(file, document.getText(), { cursor: place, signal }),
    );
    if (signal.aborted) return;
    const show = (always: boolean): void =>
      this.session.diagnostics.set(
        'dependencies',
        document.uri,
        inOrder([...findings, ...this.deep.of(document)]),
        { always },
      );
    show(edited);
    if (edited && !cursor && affectsOthers(file)) this.live.recheck(this.checkDocument, document);
    if (cursor) return;
    await this.deep.update(document, signal, (text) =>
      this.checkers.guarded(folder, (checker) => checker.lookDeep(file, text)),
    );
    if (!signal.aborted) show(false);
  };

  private cellFindings(cell: TextDocument, file: string, checker: DependencyChecker): Promise<Finding[]> {
    return findingsInCell(cell, this.session.documents.all(), (text) => checker.checkText(file, text));
  }

  private async checkCell(
    cell: TextDocument,
    file: string,
    folder: Folder,
    signal: AbortSignal,
  ): Promise<void> {
    const findings = await this.checkers.guarded(folder, (checker) => this.cellFindings(cell, file, checker));
    if (signal.aborted) return;
    this.publish(cell.uri, findings);
    // The cells now show what was found in the saved file.
    if (!this.session.documents.get(uriOf(file))) this.publish(uriOf(file), []);
  }

  private async close(document: TextDocument): Promise<void> {
    const file = this.checkers.fileOf(document);
    const folder = this.checkers.folderOf(file);
    const hadFindings = this.session.diagnostics.findingsOf('dependencies', document.uri).length > 0;
    this.publish(document.uri, []);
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
        .findingsOf('dependencies', uriOf(file))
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
    const open = this.session.openFiles();
    const own = [...byFile].filter(([file]) => this.checkers.folderOf(file) === folder && !open.has(file));
    for (const [file, found] of own) this.publish(uriOf(file), found);
    return own.flatMap(([, found]) => found);
  }

  private publish(uri: string, findings: Finding[]): void {
    this.session.diagnostics.set('dependencies', uri, findings);
  }
}
