import { describeError, namePattern, openLog } from './shared/events';

/** The parts of Vitest's tasks and context that have held from 0.34 to 4. */
interface Task {
  id: string;
  type: string;
  name: string;
  mode?: string;
  filepath?: string;
  projectName?: string;
  location?: { line: number };
  tasks?: Task[];
  meta?: { typecheck?: boolean };
  result?: { state: string; errors?: unknown[] };
}

interface Config {
  root: string;
  exclude: string[];
  coverage?: { enabled?: boolean };
  [option: string]: unknown;
}

interface Context {
  config: Config;
  projects?: { config: Config }[];
  state: { getFiles(): Task[] };
}

const errorsOf = (task: Task): string => (task.result?.errors ?? []).map(describeError).join('\n');
const asGlob = (file: string): string => file.replace(/\\/g, '/').replace(/[()[\]{}*?!+@|]/g, '\\$&');

class ProbativeReporter {
  private readonly log = openLog(process.env.PROBATIVE_EVENTS ?? '');
  private readonly reported = new Set<string>();
  private context?: Context;

  /** Vitest has no flag for some of these, and passes others to no project but the first. */
  onInit(context: Context): void {
    this.context = context;
    const { selection } = this.log;
    for (const config of new Set([
      context.config,
      ...(context.projects ?? []).map((project) => project.config),
    ])) {
      Object.assign(config, { includeTaskLocation: true, bail: 0 });
      if (config.coverage) config.coverage.enabled = false;
      if (!selection) continue;
      const root = `${asGlob(config.root)}/`;
      const others = selection.otherFiles
        .map(asGlob)
        .flatMap((file) => (file.startsWith(root) ? file.slice(root.length) : []));
      Object.assign(config, {
        testNamePattern: new RegExp(namePattern(selection)),
        passWithNoTests: true,
        exclude: [...config.exclude, ...others],
      });
    }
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

  private reportFiles(isReady: (file: Task) => boolean): void {
    for (const file of this.context?.state.getFiles() ?? []) {
      if (this.reported.has(file.id) || !isReady(file)) continue;
      this.reported.add(file.id);
      const path = file.filepath ?? file.name;
      if (!file.tasks?.length && file.result?.errors?.length)
        this.log.write({ type: 'load-error', file: path, message: errorsOf(file) });
      for (const task of file.tasks ?? []) this.reportTask(task, path, [], errorsOf(file));
    }
  }

  /** A suite whose hook failed leaves its tests skipped, though they were meant to run. */
  private reportTask(task: Task, file: string, suites: string[], suiteError: string): void {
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
    this.log.write({ type: 'test', file, titles, outcome, message, line: task.location?.line });
  }
}

module.exports = ProbativeReporter;
