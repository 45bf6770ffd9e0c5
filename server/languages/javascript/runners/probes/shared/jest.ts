import { channel } from 'diagnostics_channel';
import path from 'path';
import { withoutFlags } from '../../../../../shell/flags';
import { namePattern, readSelection, readStage } from './events';
import { awaitRerun, mayStayWarm } from './warm';

/** The reporter publishes each run's results here. Jest fills in `success` afterwards. */
export const JEST_RESULTS = 'probative:jest-results';

export interface JestResults {
  numFailedTests: number;
  success: boolean;
}

export interface JestRun {
  results: JestResults;
  /** Such a module may start a server from the project's code, which would then go stale. */
  hasGlobalSetup: boolean;
}

// Kept here, since a channel that nothing holds is collected with its subscribers.
const results = channel(JEST_RESULTS);

function argumentsFor(given: string[], folder: string): string[] {
  const selection = readSelection(folder);
  const replaced =
    /^(-u|--updateSnapshot|--update-snapshot|--watch|--watchAll|-b|--bail|--coverage|--collectCoverage)$/;
  const args = withoutFlags(
    given,
    replaced,
    selection && /^(-t|--testNamePattern|--test-name-pattern|--filter)$/,
  );
  const own = [
    '--watchAll=false',
    '--bail=0',
    '--coverage=false',
    '--testLocationInResults',
    '--no-watchman',
  ];
  if (!args.some((arg) => arg.startsWith('--reporters'))) own.push('--reporters=default');
  own.push(`--reporters=${path.join(__dirname, 'jest-reporter.cjs')}`);
  if (selection) own.push(`--testNamePattern=${namePattern(selection)}`);
  if (selection ?? (readStage(folder) && !args.some((arg) => arg.startsWith('--filter')))) {
    own.push(`--filter=${path.join(__dirname, 'jest-filter.cjs')}`);
    if (!args.includes('--passWithNoTests')) own.push('--passWithNoTests');
  }
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [...args.slice(0, end), ...own, ...args.slice(end)];
}

/** Jest sets a timer to complain that it has not exited, which would go off in the next run. */
function catchTimers(): () => void {
  const { setTimeout } = globalThis;
  const timers: NodeJS.Timeout[] = [];
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply: (_, __, args: Parameters<typeof setTimeout>) => timers[timers.push(setTimeout(...args)) - 1],
  });
  return () => {
    globalThis.setTimeout = setTimeout;
    timers.forEach(clearTimeout);
  };
}

/** ts-jest keeps its compilers, which would compile the texts of earlier runs. Returns false if they can't be dropped. */
function resetTsJest(): boolean {
  type Transformer = { TsJestTransformer?: { _cachedConfigSets?: unknown[] } } | undefined;
  const files = Object.keys(require.cache).filter((file) => /[\\/]ts-jest-transformer\.js$/.test(file));
  return files.every((file) =>
    (require.cache[file]?.exports as Transformer)?.TsJestTransformer?._cachedConfigSets?.splice(0),
  );
}

/** Only a process that is about to exit by itself runs again, so no test has left a server or a child behind. */
function serveReruns(nextArguments: () => string[]): void {
  results.subscribe((message) => {
    if ((message as JestRun).hasGlobalSetup) return;
    const dropTimers = catchTimers();
    process.once('beforeExit', () => {
      dropTimers();
      const cli = Object.keys(require.cache).find((file) => /jest-cli[\\/]build[\\/]index\.js$/.test(file));
      const jest = require.cache[cli ?? '']?.exports as { run?(args: string[]): Promise<void> } | undefined;
      const exitCode = Number(process.exitCode ?? 0) || Number(!(message as JestRun).results.success);
      const changed = jest?.run && awaitRerun(exitCode);
      // Jest itself loads environments and transformers once, and would keep what they import.
      if (!jest?.run || !changed || changed.some((file) => file in require.cache) || !resetTsJest()) return;
      // Each run adds a listener for the exit.
      process.setMaxListeners(0);
      void jest.run(nextArguments());
    });
  });
}

export function probeJest(folder: string, main: string, markInside: () => void): void {
  markInside();
  Object.assign(process.env, { PROBATIVE_EVENTS: folder, PROBATIVE_JEST_MAIN: main });
  const original = process.argv;
  const nextArguments = (): string[] => argumentsFor(original.slice(2), folder);
  process.argv = [...original.slice(0, 2), ...nextArguments()];
  // Jest has read its arguments by then, and tests may read them too.
  process.nextTick(() => (process.argv = original));
  // A wrapper such as react-scripts adds arguments that we don't see.
  if (mayStayWarm() && main.endsWith('/bin/jest.js')) serveReruns(nextArguments);
}
