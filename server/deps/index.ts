import path from 'node:path';
import { CONFIG_FILE } from '../project/config';
import type { Finding, Span } from '../protocol/findings';
import { mentionsInAnswer, mentionsInCommand, mentionsInFile } from './collect';
import { deepFindings } from './deep/look';
import { deepSources, type DeepScope } from './deep/scope';
import { inOrder, MAX_TEXT, oncePerName, tooLarge } from './findings';
import { Positions } from '../formats/positions';
import { probeRegistries, type RegistryProbe } from './probe';
import { regularText } from './project/text';
import { NO_FILE, Workspace, type WorkspaceOptions } from './project/workspace';
import { touches } from './reference';
import { scanFiles, type ScanProgress } from './scan';
import { ScanCache } from './scan-cache';
import type { DeepCheck } from './ecosystem';
import { judge, report } from './judge/judge';

export { watchedGlobs, type WorkspaceOptions as CheckerOptions } from './project/workspace';

interface TextOptions {
  cursor?: { line: number; column: number };
  signal?: AbortSignal;
}

interface FileScanOptions extends ScanProgress, DeepScope {
  /** Build on the last such scan of any process. It knows only the disk, so it is not for a checker with unsaved text. */
  usesCache?: boolean;
  /** Pass over ignored, fixture and vendored files even when they are named outright. */
  listedOnly?: boolean;
}

export interface Explanation {
  name: string;
  span: Span;
  /** Plain sentences: how it was resolved, or which registry was asked and when. */
  notes: string[];
}

/** Methods throw a `UserError` when probative.json is invalid, and the signal's reason when it aborts. */
export class DependencyChecker {
  /** The absolute path of probative.json, at the top of the repository. It need not exist. */
  readonly configFile: string;
  private readonly workspace: Workspace;

  constructor(private readonly options: WorkspaceOptions) {
    this.workspace = new Workspace(options);
    this.configFile = path.join(this.workspace.around.root, CONFIG_FILE);
  }

  /** Whether the file is of a kind that is checked, and is not ignored, a fixture or vendored. */
  reads(file: string): boolean {
    const inner = this.workspace.inner(file);
    return inner !== undefined && !this.workspace.isPassedOver(inner) && this.workspace.accepts(inner);
  }

  /**
   * Checks an editor's text, which stands in for the file until `close`. The name at the cursor may be
   * half-typed, so it is neither looked up nor reported: check again without a cursor when typing has paused.
   */
  async checkText(file: string, typed: string, { cursor, signal }: TextOptions = {}): Promise<Finding[]> {
    const inner = this.workspace.inner(file);
    if (inner === undefined || !this.reads(file)) return [];
    if (typed.length > MAX_TEXT) return tooLarge(this.workspace.around.shownAs(inner));
    const text = regularText(typed);
    this.workspace.setUnsaved(inner, text);
    const project = await this.workspace.project();
    const typing = cursor ? new Positions(text).offsetOf(cursor.line, cursor.column) : -1;
    const mentions = await mentionsInFile(project, inner, text);
    signal?.throwIfAborted();
    const settled = mentions.filter(({ reference }) => !touches(reference, typing));
    return oncePerName(inOrder(await report(project, inner, text, settled)));
  }

  /**
   * The deep look at every line of an editor's text. Programs such as compilers are started only for the changed lines
   * of a saved file. It may take seconds, so keep it off the typing path.
   */
  async lookDeep(file: string, typed: string): Promise<Finding[]> {
    const inner = this.workspace.inner(file);
    if (inner === undefined || !this.reads(file) || typed.length > MAX_TEXT) return [];
    const text = regularText(typed);
    const project = await this.workspace.project();
    const whole = [{ file: inner, text, lines: [{ start: 0, end: text.length }] }];
    const saved = (await deepSources(project, [inner], {})).filter((source) => source.text === text);
    return inOrder([
      ...(await deepFindings(project, whole, ({ starts }) => !starts)),
      ...(await deepFindings(project, saved, ({ starts }) => starts !== undefined)),
    ]);
  }

  /** Forgets the text that `checkText` was given. */
  close(file: string): void {
    const inner = this.workspace.inner(file);
    if (inner !== undefined) this.workspace.setUnsaved(inner, undefined);
  }

  /** Checks files and folders as they are on disk, by default all. A file that is gone has no findings. */
  async checkFiles(paths = ['.'], scan: FileScanOptions = {}): Promise<Finding[]> {
    const { listedOnly = false, usesCache, signal } = scan;
    const { workspace, options } = this;
    const [project, base] = await Promise.all([
      workspace.project(),
      usesCache && workspace.around.history?.id(),
    ]);
    const files = workspace.select(project, paths, listedOnly);
    const cache = usesCache
      ? new ScanCache(project, options.root, [base, project.rules().config, options.trusted, options.offline])
      : undefined;
    const changed = deepSources(project, files, scan);
    changed.catch(() => undefined);
    const findings = await scanFiles(project, files, scan, cache);
    cache?.save();
    const limit = scan.deepLimit === undefined ? signal : AbortSignal.timeout(scan.deepLimit);
    const isWanted = ({ starts }: DeepCheck): boolean =>
      scan.deepLimit !== 0 && (!scan.skipsCompilers || starts !== 'compiler');
    const deep = await deepFindings(project, await changed, isWanted, limit);
    signal?.throwIfAborted();
    if (scan.deepLimit && limit?.aborted) scan.onDeepLimit?.();
    return oncePerName(inOrder([...findings, ...deep]));
  }

  /** Checks the install commands of a shell line that runs in `cwd`. Positions are in the line, and `file` is `-`. */
  checkCommand(line: string, cwd: string): Promise<Finding[]> {
    return this.checkLooseText(line, cwd, mentionsInCommand);
  }

  /** Checks Markdown, bare code or commands that have no file, such as a model's answer. `file` is `-`. */
  checkAnswer(text: string, cwd = '.'): Promise<Finding[]> {
    return this.checkLooseText(text, cwd, mentionsInAnswer);
  }

  async probeRegistries(): Promise<RegistryProbe[]> {
    const project = await this.workspace.project();
    return probeRegistries(project, this.workspace.select(project, ['.'], true));
  }

  /** What is known about the name at a place. */
  async explain(file: string, text: string, line: number, column: number): Promise<Explanation | undefined> {
    const inner = this.workspace.inner(file);
    if (inner === undefined || !this.reads(file) || text.length > MAX_TEXT) return undefined;
    const project = await this.workspace.project();
    const positions = new Positions(text);
    const offset = positions.offsetOf(line, column);
    const mention = (await mentionsInFile(project, inner, regularText(text))).find(({ reference }) =>
      touches(reference, offset),
    );
    if (!mention) return undefined;
    const { notes } = await judge(project, inner, mention);
    const { reference } = mention;
    return notes.length > 0 ? { name: reference.name, span: positions.spanOf(reference), notes } : undefined;
  }

  /** Call when files were written, created or deleted; without a list, when anything may have changed. */
  invalidate(changedFiles?: string[]): void {
    this.workspace.invalidate(changedFiles);
  }

  /** The next check asks a registry even if it has just failed. */
  forgetFailures(): void {
    this.workspace.around.registries.forgetFailures();
  }

  private async checkLooseText(
    text: string,
    cwd: string,
    collect: typeof mentionsInAnswer,
  ): Promise<Finding[]> {
    if (text.length > MAX_TEXT) return tooLarge(NO_FILE);
    const project = await this.workspace.project();
    const mentions = await collect(project, this.workspace.inner(cwd) ?? '', regularText(text));
    return inOrder(await report(project, NO_FILE, text, mentions));
  }
}
