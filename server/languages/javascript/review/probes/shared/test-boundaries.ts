import { channel } from 'diagnostics_channel';
import Module from 'module';
import vm from 'vm';
import type { ProbeEvent } from '../../../../../lab/runners/events';
import { EVENT_CHANNEL } from '../../../runners/probes/shared/events';

/** Gets the tests that were under way since its last call, each as its file and its titles. */
type Listener = (tests: string[][]) => void;
/** Says that the test known by `id` has started or, without a name, ended. */
type MarkBoundary = (id: unknown, name?: string[]) => void;

interface VitestTask {
  type: string;
  name: string;
  concurrent?: boolean;
  filepath?: string;
  file?: VitestTask;
  suite?: VitestTask;
}

interface JestBlock {
  name: string;
  parent?: JestBlock;
}

interface JestEnvironment {
  handleTestEvent?: (
    event: { name: string; test?: JestBlock & { concurrent?: boolean } },
    state: unknown,
  ) => unknown;
}

type JestAdapter = (...args: [unknown, unknown, JestEnvironment, unknown, string]) => unknown;

// Kept here, since a channel that nothing holds is collected with its subscribers.
const events = channel(EVENT_CHANNEL);

/** The probes for node:test and Mocha report each test's start and end. */
function followProbes(mark: MarkBoundary): void {
  events.subscribe((message) => {
    const event = message as ProbeEvent;
    if (event.type === 'test')
      mark(event.serial, event.outcome === 'unfinished' ? [event.file, ...event.titles] : undefined);
  });
}

/** A worker keeps the running task in its state, which is there by the time that it evaluates a module. */
function followVitest(mark: MarkBoundary): void {
  const titlesOf = (task?: VitestTask): string[] =>
    !task || task.filepath ? [] : [...titlesOf(task.suite), task.name];
  const followed = new WeakSet<object>();
  const { runInThisContext } = vm;
  vm.runInThisContext = (...args): unknown => {
    const state = (globalThis as { __vitest_worker__?: { current?: VitestTask } }).__vitest_worker__;
    if (state && !followed.has(state)) {
      followed.add(state);
      let { current } = state;
      const set = (task?: VitestTask): void => {
        current = task;
        mark(
          state,
          task?.type === 'test' && !task.concurrent
            ? [task.file?.filepath ?? '', ...titlesOf(task)]
            : undefined,
        );
      };
      Object.defineProperty(state, 'current', { get: () => current, set, configurable: true });
    }
    return runInThisContext(...args);
  };
}

/** Jest hands each file's environment to jest-circus, which tells that environment of each test. */
function followJest(mark: MarkBoundary): void {
  const titlesOf = ({ name, parent }: JestBlock): string[] => (parent ? [...titlesOf(parent), name] : []);
  const loader = Module as unknown as { _load: (request: string, ...rest: unknown[]) => unknown };
  const load = loader._load;
  loader._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (!/jest-circus[\\/](build[\\/])?runner\.js$/.test(request)) return loaded;
    const adapter = (loaded as { default?: JestAdapter }).default ?? (loaded as JestAdapter);
    const following: JestAdapter = (...args) => {
      const [, , environment, , file] = args;
      const handle = environment.handleTestEvent?.bind(environment);
      // One place serves all tests, so that a test which follows at once ends the last with a single look.
      let hasEnded = false;
      environment.handleTestEvent = (event, state) => {
        const { name, test } = event;
        if (test && name === 'test_start')
          mark(environment, test.concurrent ? undefined : [file, ...titlesOf(test)]);
        else if (hasEnded || name === 'run_finish') mark(environment, undefined);
        hasEnded = /^test_(done|skip|todo)$/.test(name);
        return handle?.(event, state);
      };
      return adapter(...args);
    };
    return following;
  };
}

export function followTests(listener: Listener): void {
  const open = new Map<unknown, string[]>();
  let justStarted: unknown;
  const mark: MarkBoundary = (id, name) => {
    // node:test starts the next test, and may run it, before it reports the end of this one.
    if (!name && justStarted !== undefined && justStarted !== id) open.delete(id);
    listener([...open.values()]);
    if (name) open.set(id, name);
    else open.delete(id);
    justStarted = name && id;
    void Promise.resolve().then(() => (justStarted = undefined));
  };
  for (const follow of [followProbes, followVitest, followJest]) follow(mark);
}
