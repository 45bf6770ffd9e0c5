import type { ProbeSelection } from '../../../../lab/runners/events';
import { describeError, namePattern, openLog } from './shared/events';
import { awaitRerun, mayStayWarm } from './shared/warm';

/** The parts of Vitest's tasks and context that have held from 0.34 to 4. */
interface ReportedTask {
  id: string;
  type: string;
  name: string;
  mode?: string;
  filepath?: string;
  projectName?: string;
  location?: { line: number };
  tasks?: ReportedTask[];
  meta?: { typecheck?: boolean };
  result?: { state: string; errors?: unknown[] };
}

interface VitestConfig {
  root: string;
  exclude: string[];
  coverage?: { enabled?: boolean };
  browser?: { enabled?: boolean };
  typecheck?: { enabled?: boolean };
  globalSetup?: string[];
  [option: string]: unknown;
}

interface Specification {
  moduleId: string;
  project: { name: string; config: VitestConfig };
}

interface VitestContext {
  config: VitestConfig;
  projects?: { config: VitestConfig }[];
  state: { getFiles(): ReportedTask[]; filesMap: Map<string, unknown> };
  close(): Promise<void>;
  /** These three came with Vitest 3. */
  invalidateFile?(file: string): void;
  setGlobalTestNamePattern?(pattern: RegExp | undefined): void;
  runTestSpecifications?(specifications: Specification[]): Promise<unknown>;
}

const errorsOf = (task: ReportedTask): string => (task.result?.errors ?? []).map(describeError).join('\n');
const toSlashes = (file: string): string => file.replace(/\\/g, '/');
const asGlob = (file: string): string => toSlashes(file).replace(/[()[\]{}*?!+@|]/g, '\\$&');

// The type checker puts the file's name before each test's.
const patternFor = (selection: ProbeSelection): RegExp =>
  new RegExp(namePattern(selection).replace('^', String.raw`^(?:.*\.[cm]?[jt]sx? )?`));

/** Whether each test file starts afresh, with nothing that was set up for the whole run. */
const keepsNoState = ({ isolate, globalSetup, browser, typecheck }: VitestConfig): boolean =>
  isolate !== false && !globalSetup?.length && !browser?.enabled && !typecheck?.enabled;

class VitestReporter {
  private log = openLog(process.env.PROBATIVE_EVENTS ?? '');
  private readonly reported = new Set<string>();
  private context?: VitestContext;
  private specifications: Specification[] = [];

  /** Vitest has no flag for some of these, and passes others to no project but the first. */
  onInit(context: VitestContext): void {
    this.context = context;
    const { selection, stage } = this.log;
    const leftOut = selection?.otherFiles ?? stage?.others;
    const configs = [context.config, ...(context.projects ?? []).map((project) => project.config)];
    if (mayStayWarm() && context.invalidateFile) {
      const close = context.close.bind(context);
      context.close = () => {
        context.close = close;
        return this.serveReruns(context).finally(close);
      };
    }
    for (const config of new Set(configs)) {
      Object.assign(config, { includeTaskLocation: true, bail: 0 });
      if (config.coverage) config.coverage.enabled = false;
      if (!leftOut) continue;
      const root = `${asGlob(config.root)}/`;
      const others = leftOut
        .map(asGlob)
        .flatMap((file) => (file.startsWith(root) ? file.slice(root.length) : []));
      Object.assign(config, { passWithNoTests: true, exclude: [...config.exclude, ...others] });
      if (selection) config.testNamePattern = patternFor(selection);
    }
  }

  private async serveReruns(context: VitestContext): Promise<void> {
    const all = this.specifications;
    if (![context, ...all.map(({ project }) => project)].every(({ config }) => keepsNoState(config))) return;
    for (let changed; (changed = awaitRerun(Number(process.exitCode ?? 0)));) {
      process.exitCode = 0;
      this.log = openLog(process.env.PROBATIVE_EVENTS ?? '');
      this.reported.clear();
      context.state.filesMap.clear();
      for (const file of changed) context.invalidateFile?.(toSlashes(file));
      const { selection, stage } = this.log;
      context.setGlobalTestNamePattern?.(selection && patternFor(selection));
      const wanted = (selection?.only.map(({ file }) => file) ?? stage?.files)?.map(toSlashes);
      const isWanted = ({ moduleId }: Specification): boolean => wanted?.includes(moduleId) ?? true;
      await context.runTestSpecifications?.(all.filter(isWanted));
    }
  }

  onTestRunStart(specifications: Specification[]): void {
    this.specifications = specifications;
  }

  /** Each file is reported as it ends, so that a hang in another loses nothing. */
  onTaskUpdate(): void {
    this.reportFiles((file) => file.result?.state === 'pass' || file.result?.state === 'fail');
  }

  onFinished(): void {
    this.reportFiles(() => true);
  }

  onTestRunEnd(): void {
    this.onFinished();
  }

  private reportFiles(isReady: (file: ReportedTask) => boolean): void {
    for (const file of this.context?.state.getFiles() ?? []) {
      if (this.reported.has(file.id) || !isReady(file)) continue;
      this.reported.add(file.id);
      const path = file.filepath ?? file.name;
      if (!file.tasks?.length && file.result?.errors?.length)
        this.log.write({ type: 'load-error', file: path, message: errorsOf(file) });
      const label = this.labelOf(file);
      for (const task of file.tasks ?? []) this.reportTask(task, { path, label }, [], errorsOf(file));
    }
  }

  /** Tells apart the runs of one file in several projects, or by the type checker, which end in any order. */
  private labelOf({ filepath, projectName, meta }: ReportedTask): string {
    const runs = this.specifications.filter(({ moduleId }) => moduleId === filepath);
    const isShared = runs.some(({ project }) => project.name !== runs[0]?.project.name);
    return `${meta?.typecheck ? ' [types]' : ''}${isShared && projectName ? ` [${projectName}]` : ''}`;
  }

  /** A suite whose hook failed leaves its tests skipped, though they were meant to run. */
  private reportTask(
    task: ReportedTask,
    file: { path: string; label: string },
    suites: string[],
    suiteError: string,
  ): void {
    const titles = [...suites, task.name];
    if (task.type === 'suite')
      return task.tasks?.forEach((child) =>
        this.reportTask(child, file, titles, errorsOf(task) || suiteError),
      );
    const state = task.result?.state;
    const isStopped =
      state !== 'pass' && state !== 'fail' && suiteError !== '' && (task.mode === 'run' || state === 'skip');
    const outcome =
      state === 'pass'
        ? 'passed'
        : state === 'fail' || isStopped
          ? 'failed'
          : state === 'run'
            ? 'unfinished'
            : 'skipped';
    const message = outcome === 'failed' ? errorsOf(task) || suiteError : undefined;
    const name = file.label ? titles.join(' > ') + file.label : undefined;
    this.log.write({
      type: 'test',
      file: file.path,
      titles,
      name,
      outcome,
      message,
      line: task.location?.line,
    });
  }
}

module.exports = VitestReporter;
