import fs from 'fs';
import Module from 'module';
import path from 'path';
import { describeError, exitSoonAfterFailures, openLog, testKey, type EventLog } from './events';

interface Runnable {
  title: string;
  file?: string;
  type?: string;
  parent?: Suite;
  ctx?: { currentTest?: Runnable };
}

interface Suite extends Runnable {
  root?: boolean;
  tests: Runnable[];
  suites: Suite[];
  _bail?: boolean;
}

interface MochaRunner {
  suite: Suite;
  failures: number;
  on(event: string, listener: (runnable: Runnable, error?: unknown) => void): void;
}

type MochaRun = (this: MochaRunner, ...args: unknown[]) => unknown;
type Load = (this: unknown, request: string, ...rest: unknown[]) => unknown;

const ROOT_HOOK = /^(before|after|setup|teardown|suiteSetup|global|chai\.)/m;

const titlesOf = ({ title, parent }: Runnable): string[] => (parent ? [...titlesOf(parent), title] : []);
const fileOf = (runnable: Runnable | undefined): string =>
  runnable ? (runnable.file ?? fileOf(runnable.parent)) : '';
const testsIn = (suite: Suite): Runnable[] => [...suite.tests, ...suite.suites.flatMap(testsIn)];

function watch(runner: MochaRunner, log: EventLog): void {
  const counts = new Map<string, number>();
  const occurrences = new Map<Runnable, number>();
  for (const test of testsIn(runner.suite)) {
    const key = testKey(fileOf(test), titlesOf(test));
    occurrences.set(test, counts.get(key) ?? 0);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  // A retry is a clone, which points back at the test as it was declared.
  const occurrenceOf = (test: Runnable): number =>
    occurrences.get((test as { _retriedTest?: Runnable })._retriedTest ?? test) ?? 0;
  const serialOf = (test: Runnable): string => testKey(fileOf(test), titlesOf(test)) + occurrenceOf(test);

  const selected =
    log.selection &&
    new Set(
      log.selection.only.map(({ file, titles, occurrence }) => testKey(file, titles) + (occurrence ?? 0)),
    );
  const narrow = (suite: Suite): void => {
    suite._bail = false;
    if (selected) suite.tests = suite.tests.filter((test) => selected.has(serialOf(test)));
    suite.suites.forEach(narrow);
  };
  narrow(runner.suite);

  const ended = new Set<string>();
  const report = (
    test: Runnable,
    outcome: 'passed' | 'failed' | 'skipped' | 'unfinished',
    error?: unknown,
  ): void => {
    if (outcome !== 'unfinished') ended.add(serialOf(test));
    const message = outcome === 'failed' ? describeError(error) : undefined;
    log.write({
      type: 'test',
      serial: serialOf(test),
      file: fileOf(test),
      titles: titlesOf(test),
      occurrence: occurrenceOf(test),
      outcome,
      message,
    });
  };
  runner.on('end', () => runner.failures > 0 && exitSoonAfterFailures());
  runner.on('test', (test) => report(test, 'unfinished'));
  runner.on('pass', (test) => report(test, 'passed'));
  runner.on('pending', (test) => report(test, 'skipped'));
  runner.on('fail', (failed, error) => {
    if (failed.type === 'test') return report(failed, 'failed', error);
    const current = / each" hook/.test(failed.title) ? failed.ctx?.currentTest : undefined;
    const stopped =
      failed.title.startsWith('"before all"') && failed.parent
        ? testsIn(failed.parent).filter((test) => !ended.has(serialOf(test)))
        : [];
    for (const test of current ? [current] : stopped) report(test, 'failed', error);
  });
}

interface MochaClass {
  Runner?: { prototype: { run: MochaRun } };
  prototype: { parallelMode?: unknown };
}

/**
 * Mocha stops at the first file that fails to load. Loading them one by one, and noting the error, lets the other files
 * get their verdicts.
 */
function loadFilesApart(mocha: MochaClass, log: () => EventLog): void {
  type Loader = (this: { files: string[] }, done?: () => void) => unknown;
  const prototype = mocha.prototype as unknown as Record<string, Loader | undefined>;
  const { loadFiles, loadFilesAsync } = prototype;
  const wanted = (files: string[]): string[] => {
    const { selection, stage } = log();
    // Mocha also loads files that only set up, and a stage knows its files by name alone.
    const holdsOtherTests = (file: string): boolean =>
      stage?.others.includes(path.resolve(file)) === true &&
      /^\s*(describe|suite|it|test)\b/m.test(fs.readFileSync(file, 'utf8'));
    // A file with tests of its own may also declare root hooks, which every test needs.
    const isNeedless = (file: string): boolean =>
      (selection?.otherFiles.includes(path.resolve(file)) ?? holdsOtherTests(file)) &&
      !ROOT_HOOK.test(fs.readFileSync(file, 'utf8'));
    return files.filter((file) => !isNeedless(file));
  };
  const failed = (file: string, error: unknown): void => {
    log().write({ type: 'load-error', file: path.resolve(file), message: describeError(error) });
    console.error(error);
  };
  if (loadFilesAsync) {
    prototype.loadFilesAsync = async function (...args) {
      const all = this.files;
      for (const file of wanted(all)) {
        this.files = [file];
        await Promise.resolve(loadFilesAsync.apply(this, args)).catch((error: unknown) =>
          failed(file, error),
        );
      }
      this.files = all;
    };
  }
  prototype.loadFiles = function (done) {
    const all = this.files;
    for (const file of wanted(all)) {
      this.files = [file];
      try {
        loadFiles?.call(this);
      } catch (error) {
        failed(file, error);
      }
    }
    this.files = all;
    done?.();
  };
}

/** `MOCHA_OPTIONS` is absent in old releases and loses to the command line, so the classes themselves are wrapped. */
export function probeMocha(folder: string, onLoad: () => void): void {
  const loader = Module as unknown as { _load: Load };
  const load = loader._load;
  let opened: EventLog | undefined;
  let isWrapped = false;
  const log = (): EventLog => {
    if (!opened) onLoad();
    return (opened ??= openLog(folder));
  };
  loader._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    const mocha = loaded as MochaClass;
    if (
      isWrapped ||
      !/mocha(\.c?js)?$|^\.\.?\/?(\.\.)?\/?$/.test(request) ||
      typeof loaded !== 'function' ||
      !mocha.Runner
    )
      return loaded;
    isWrapped = true;
    const { run } = mocha.Runner.prototype;
    let depth = 0;
    mocha.Runner.prototype.run = function (...args) {
      // A later runner in the same process is one that a test made.
      if (depth++ === 0) watch(this, log());
      return run.apply(this, args);
    };
    // Workers would hide their tests from us.
    mocha.prototype.parallelMode = function (this: unknown) {
      return this;
    };
    loadFilesApart(mocha, log);
    return loaded;
  };
}
