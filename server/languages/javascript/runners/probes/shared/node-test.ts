import { createHook } from 'async_hooks';
import { ChildProcess } from 'child_process';
import { existsSync, writeFileSync } from 'fs';
import path from 'path';
import { fileURLToPath } from 'url';
import { describeError, openLog, readSelection, readStage, testKey, type EventLog } from './events';

/** The parts of node:test's own `Test` that we rely on. They have held from Node 18 to 24. */
interface NodeTest {
  name: string;
  parent: NodeTest | null;
  loc?: { line?: number; file?: string };
  entryFile?: string;
  fn: unknown;
  passed: boolean;
  skipped: boolean;
  isTodo: boolean;
  error: (Error & { failureType?: string; cause?: unknown }) | null;
}

interface TestPrototype {
  run(this: NodeTest, ...args: unknown[]): unknown;
  postRun(this: NodeTest, ...args: unknown[]): unknown;
}

const pathOf = (file: string): string => (file.startsWith('file:') ? fileURLToPath(file) : file);
const kindOf = (test: NodeTest): string => test.constructor.name;

function titlesOf(test: NodeTest): string[] {
  return test.parent ? [...titlesOf(test.parent), test.name] : [];
}

/** A test cancelled by its suite's failed hook fails for the hook's reason. */
function failureOf(test: NodeTest): unknown {
  const inherited =
    test.error?.failureType === 'cancelledByParent' && test.parent ? failureOf(test.parent) : undefined;
  return inherited ?? test.error?.cause ?? test.error ?? undefined;
}

/** Gives a function that tells whether any test has started. */
function watchTests(prototype: TestPrototype, log: EventLog, main: string): () => boolean {
  // With no isolation one process runs every file, and only each outermost test knows its own.
  const fileOf = (test: NodeTest): string =>
    main || (test.parent?.parent ? fileOf(test.parent) : pathOf(test.entryFile ?? test.loc?.file ?? ''));
  const selected = log.selection && new Set<string>();
  for (const { file: own, titles, occurrence } of log.selection?.only ?? []) {
    selected?.add(`${testKey(own, titles)}${occurrence ?? 0}`);
    titles.forEach((_title, depth) => selected?.add(testKey(own, titles.slice(0, depth))));
  }
  const counts = new Map<string, number>();
  const identities = new Map<
    NodeTest,
    { serial: number; titles: string[]; occurrence: number; line?: number }
  >();
  const identify = (test: NodeTest): NonNullable<ReturnType<typeof identities.get>> => {
    const known = identities.get(test);
    if (known) return known;
    const [file, titles] = [fileOf(test), titlesOf(test)];
    const occurrence = counts.get(testKey(file, titles)) ?? 0;
    counts.set(testKey(file, titles), occurrence + 1);
    const identity = { serial: identities.size, titles, occurrence, line: test.loc?.line };
    identities.set(test, identity);
    return identity;
  };
  const isTest = (test: NodeTest): boolean => test.parent !== null && !/Suite|Hook|Root/.test(kindOf(test));
  // A file that fails to load there is made a test of its own name.
  const isFile = (test: NodeTest): boolean =>
    !main && isTest(test) && path.resolve(test.name) === fileOf(test);
  const isSelected = (test: NodeTest): boolean => {
    const { titles, occurrence } = identify(test);
    const key = testKey(fileOf(test), titles);
    return !selected || selected.has(key) || selected.has(`${key}${occurrence}`);
  };

  // eslint-disable-next-line @typescript-eslint/unbound-method -- each is called on its own test below
  const { run, postRun } = prototype;
  prototype.run = function (...args) {
    const file = fileOf(this);
    if (isTest(this) && !this.skipped && !isFile(this)) {
      if (isSelected(this)) log.write({ type: 'test', file, ...identify(this), outcome: 'unfinished' });
      else Object.assign(this, { fn: () => undefined, skipped: true });
    }
    return run.apply(this, args);
  };
  prototype.postRun = function (...args) {
    const result = postRun.apply(this, args);
    const ownFailure = !this.passed && this.error?.failureType !== 'subtestsFailed';
    const file = fileOf(this);
    if (isFile(this)) {
      if (ownFailure) log.write({ type: 'load-error', file, message: describeError(failureOf(this)) });
    } else if (isTest(this)) {
      // A parent is judged by its own assertions; its subtests are listed by themselves.
      const outcome = this.skipped || this.isTodo ? 'skipped' : ownFailure ? 'failed' : 'passed';
      log.write({
        type: 'test',
        file,
        ...identify(this),
        outcome,
        message: outcome === 'failed' ? describeError(failureOf(this)) : undefined,
      });
    } else if (kindOf(this) === 'Suite' && ownFailure && this.error?.failureType === 'testCodeFailure') {
      log.write({ type: 'load-error', file, message: describeError(failureOf(this)) });
    }
    return result;
  };
  return () => identities.size > 0;
}

/**
 * node:test's reporters are asynchronous, so they say nothing once a test loops for ever, and its name filter can't
 * tell namesakes apart. Its tests are async resources, though, and the first one made leads to their prototype.
 */
export function probeNodeTest(folder: string, isTestFile: boolean, onFirstTest: () => void): void {
  const isShared = !isTestFile && process.execArgv.includes('--test');
  const file = process.argv[1] && !isShared ? resolveMain(process.argv[1]) : '';
  if (isTestFile && wantedFiles(folder)?.includes(file) === false) {
    openLog(folder);
    process.exit(0);
  }
  let log = isTestFile ? openLog(folder) : undefined;
  let sawTest = false;
  let hasRunTests = (): boolean => false;
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test' || sawTest) return;
      sawTest = true;
      hook.disable();
      onFirstTest();
      let prototype = Object.getPrototypeOf(resource) as TestPrototype;
      while (prototype.constructor.name !== 'Test')
        prototype = Object.getPrototypeOf(prototype) as TestPrototype;
      hasRunTests = watchTests(prototype, (log ??= openLog(folder)), file);
    },
  }).enable();

  if (!isTestFile) return;
  let crash: string | undefined;
  process.on('uncaughtExceptionMonitor', (error) => void (crash ??= describeError(error)));
  process.on('exit', (code) => {
    // A file without node:test is one test to the runner, judged by its exit status.
    if (!sawTest && code === 0)
      log?.write({
        type: 'test',
        file,
        titles: [path.basename(file)],
        outcome: 'passed',
        line: 1,
        isWholeFile: true,
      });
    else if (code !== 0 && (!sawTest || (crash !== undefined && !hasRunTests()))) {
      log?.write({ type: 'load-error', file, message: crash ?? `exit status ${code}` });
    }
  });
}

const wantedFiles = (folder: string): string[] | undefined =>
  readSelection(folder)?.only.map((test) => test.file) ?? readStage(folder)?.files;

/** `node --test` starts Node.js for each file. For a file that is left out, it gets a program that ends at once. */
export function probeNodeTestParent(folder: string): void {
  writeFileSync(path.join(folder, 'started.jsonl'), '');
  const wanted = wantedFiles(folder);
  const nothing = ['/usr/bin/true', '/bin/true'].find(existsSync);
  if (!wanted || !nothing) return;
  type Spawn = (options: { file: string; args: string[] }) => unknown;
  const prototype = ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const file = path.resolve(options.args.at(-1) ?? '');
    const isLeftOut =
      options.file === process.execPath && existsSync(file) && !wanted.includes(resolveMain(file));
    return spawn.call(this, isLeftOut ? { ...options, file: nothing, args: [nothing] } : options);
  };
}

function resolveMain(file: string): string {
  try {
    return require.resolve(file);
  } catch {
    return file;
  }
}
