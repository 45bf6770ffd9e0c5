import { statSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readText } from '../platform/files';
import { cacheDirectory } from '../platform/paths';
import { CONFIG_FILE, globMatcher, readConfig, type Config } from '../project/config';
import type { Finding, Span } from '../protocol/findings';
import { isReadable, mentionsInAnswer, mentionsInCommand, mentionsInFile, type Mention } from './collect';
import { ECOSYSTEMS } from './ecosystems';
import { findingOf, inOrder, nameMatcher } from './findings';
import { judgePackage, type Judgement } from './judge/judge';
import { Positions } from './positions';
import { isPassedOver } from './project/listing';
import type { Project } from './project/project';
import { selectFiles } from './project/select';
import { Workspace } from './project/workspace';
import { problem, type Range } from './reference';
import { RegistryClient } from './registry/client';

/** Files whose change alters the answers for other files. */
export const WATCHED_GLOBS = [
  ...new Set([`**/${CONFIG_FILE}`, '**/.gitignore', ...ECOSYSTEMS.flatMap((ecosystem) => ecosystem.watches)]),
];

/** The `file` of findings about text that has none. */
const NO_FILE = '-';
const MAX_MEGABYTES = 4;
/** How long a scan may hold the thread before other work gets a turn, in milliseconds. */
const TURN = 25;

export interface CheckerOptions {
  /** An absolute path. Findings' paths start here, and so do relative paths given to the methods. */
  root: string;
  /** When false, no program is run and no registry setting of the workspace is used. */
  trusted: boolean;
  /** Answer from the cache alone. */
  offline: boolean;
  env?: NodeJS.ProcessEnv;
  /** In place of the repository's probative.json, which is otherwise read, and read again after `invalidate`. */
  config?: Config;
  /** The commit that "newly added" is measured from; `HEAD` by default. */
  since?: string;
}

interface ScanOptions {
  onProgress?: (done: number, total: number) => void;
  signal?: AbortSignal;
  /** Pass over ignored, fixture and vendored files even when they are named outright. */
  listedOnly?: boolean;
}

export interface Explanation {
  name: string;
  span: Span;
  /** Plain sentences: how it was resolved, or which registry was asked and when. */
  notes: string[];
}

interface Rules {
  isIgnored: (file: string) => boolean;
  isAllowed: (name: string) => boolean;
}

const touches = ({ start, end }: Range, offset: number): boolean => start <= offset && offset <= end;

/** Methods throw a `UserError` when probative.json is invalid, and the signal's reason when it aborts. */
export class DependencyChecker {
  /** The absolute path of probative.json, at the top of the repository. It need not exist. */
  readonly configFile: string;
  private readonly client: RegistryClient;
  private readonly workspace: Workspace;
  private readonly isWatched = globMatcher(WATCHED_GLOBS);
  private knownRules?: Rules;

  constructor(private readonly options: CheckerOptions) {
    const { root, trusted, offline, env = process.env, since = 'HEAD' } = options;
    this.client = new RegistryClient({ cacheFolder: cacheDirectory(env), offline });
    this.workspace = new Workspace({ root, trusted, env, since, ask: this.client.ask });
    this.configFile = path.join(this.workspace.root, CONFIG_FILE);
  }

  /** Whether the file is of a kind that is checked, and is not ignored, a fixture or vendored. */
  reads(file: string): boolean {
    const inner = this.workspace.inner(file);
    return inner !== undefined && !isPassedOver(this.workspace.outer(inner)) && this.accepts(inner);
  }

  /**
   * Checks an editor's text, which stands in for the file until `close`. The name at the cursor may be
   * half-typed, so it is neither looked up nor reported: check again without a cursor when typing has paused.
   */
  async checkText(
    file: string,
    text: string,
    { cursor, signal }: { cursor?: { line: number; column: number }; signal?: AbortSignal } = {},
  ): Promise<Finding[]> {
    const inner = this.workspace.inner(file);
    if (inner === undefined || !this.reads(file)) return [];
    if (text.length > MAX_MEGABYTES * 2 ** 20) return [this.tooLarge(inner)];
    this.workspace.setUnsaved(inner, text, this.isWatched(inner));
    const project = await this.workspace.project();
    const typing = cursor ? new Positions(text).offsetOf(cursor.line, cursor.column) : -1;
    const finished = (await mentionsInFile(project, inner, text)).filter(
      ({ reference: one }) =>
        !touches(one, typing) && !(one.type === 'package' && one.version && touches(one.version, typing)),
    );
    signal?.throwIfAborted();
    return inOrder(await this.report(project, inner, text, finished));
  }

  /** Forgets the text that `checkText` was given. */
  close(file: string): void {
    const inner = this.workspace.inner(file);
    if (inner !== undefined) this.workspace.setUnsaved(inner, undefined, this.isWatched(inner));
  }

  /** Checks files and folders as they are on disk, by default all. A file that is gone has no findings. */
  async checkFiles(
    paths: string[] = ['.'],
    { onProgress, signal, listedOnly = false }: ScanOptions = {},
  ): Promise<Finding[]> {
    const project = await this.workspace.project();
    const files = selectFiles(this.workspace, project, paths, listedOnly).filter((file) =>
      this.accepts(file),
    );
    const reports: Promise<Finding[]>[] = [];
    let done = 0;
    let turnEnds = performance.now() + TURN;
    for (const file of files) {
      signal?.throwIfAborted();
      // Reading goes on while registries answer.
      const { report } = await this.startFile(project, file);
      reports.push(report);
      report.then(() => onProgress?.((done += 1), files.length)).catch(() => undefined);
      if (performance.now() > turnEnds) turnEnds = await nextTurn().then(() => performance.now() + TURN);
    }
    return inOrder((await Promise.all(reports)).flat());
  }

  /** Checks the install commands of a shell line that runs in `cwd`. Positions are in the line, and `file` is `-`. */
  async checkCommand(line: string, cwd: string): Promise<Finding[]> {
    const project = await this.workspace.project();
    const mentions = await mentionsInCommand(project, this.workspace.inner(cwd) ?? '', line);
    return inOrder(await this.report(project, NO_FILE, line, mentions));
  }

  /** Checks Markdown, bare code or commands that have no file, such as a model's answer. `file` is `-`. */
  async checkAnswer(text: string, cwd = '.'): Promise<Finding[]> {
    if (text.length > MAX_MEGABYTES * 2 ** 20) return [this.tooLarge(NO_FILE)];
    const project = await this.workspace.project();
    const mentions = await mentionsInAnswer(project, this.workspace.inner(cwd) ?? '', text);
    return inOrder(await this.report(project, NO_FILE, text, mentions));
  }

  /** What is known about the name at a place. */
  async explain(file: string, text: string, line: number, column: number): Promise<Explanation | undefined> {
    const inner = this.workspace.inner(file);
    if (inner === undefined || !this.reads(file) || text.length > MAX_MEGABYTES * 2 ** 20) return undefined;
    const project = await this.workspace.project();
    const positions = new Positions(text);
    const offset = positions.offsetOf(line, column);
    const mention = (await mentionsInFile(project, inner, text)).find(({ reference }) =>
      touches(reference, offset),
    );
    const notes = mention ? (await this.judge(project, inner, mention)).notes : [];
    if (!mention || notes.length === 0) return undefined;
    return { name: mention.reference.name, span: positions.spanOf(mention.reference), notes };
  }

  /** Call when files were written, created or deleted; without a list, when anything may have changed. */
  invalidate(changedFiles?: string[]): void {
    this.knownRules = undefined;
    this.workspace.invalidate(changedFiles);
  }

  private get rules(): Rules {
    if (this.knownRules) return this.knownRules;
    const { ignore, allow } = this.options.config ?? readConfig(this.workspace.root);
    return (this.knownRules = { isIgnored: globMatcher(ignore), isAllowed: nameMatcher(allow) });
  }

  private accepts(file: string): boolean {
    return isReadable(file) && !this.rules.isIgnored(file);
  }

  private async startFile(project: Project, file: string): Promise<{ report: Promise<Finding[]> }> {
    const stats = statSync(project.absolute(file), { throwIfNoEntry: false });
    if (stats && stats.size > MAX_MEGABYTES * 2 ** 20)
      return { report: Promise.resolve([this.tooLarge(file)]) };
    const text = (stats?.isFile() && readText(project.absolute(file))) || '';
    return {
      report: this.report(project, file, text, text ? await mentionsInFile(project, file, text) : []),
    };
  }

  private tooLarge(file: string): Finding {
    const message = `This text is over ${MAX_MEGABYTES} MB, so it was not checked.`;
    const span = { line: 1, column: 1, endLine: 1, endColumn: 1 };
    return findingOf(
      problem({ start: 0, end: 0 }, 'unverified', file, message),
      this.workspace.outer(file),
      span,
    );
  }

  private async judge(
    project: Project,
    file: string,
    { reference, ecosystem, isSnippet }: Mention,
  ): Promise<Judgement> {
    if (reference.type === 'resolved') return { problems: [], notes: [reference.note] };
    if (this.rules.isAllowed(reference.name)) return { problems: [], notes: [`Allowed by ${CONFIG_FILE}.`] };
    if (reference.type === 'problem') return { problems: [reference], notes: [] };
    return judgePackage(reference, { ecosystem, project, client: this.client, file, isSnippet });
  }

  private async report(
    project: Project,
    file: string,
    text: string,
    mentions: Mention[],
  ): Promise<Finding[]> {
    const shown = file === NO_FILE ? file : this.workspace.outer(file);
    let positions: Positions | undefined;
    const findingsOf = async (mention: Mention): Promise<Finding[]> =>
      (await this.judge(project, file, mention)).problems.map((one) =>
        findingOf(one, shown, (positions ??= new Positions(text)).spanOf(one), mention.ecosystem.id),
      );
    const open = mentions.filter(({ reference }) => reference.type !== 'resolved');
    return (await Promise.all(open.map(findingsOf))).flat();
  }
}
