// Loaded through NODE_OPTIONS into every Node.js process and thread of a run with coverage.
import fs from 'fs';
import { Session, type Profiler } from 'inspector';
import path from 'path';
import { fileURLToPath } from 'url';
import { isMainThread, threadId } from 'worker_threads';
import type { V8Range, V8Record, V8Settings } from '../v8';
import { followTests } from './shared/test-boundaries';

// Taken now, since tests mock these.
const { openSync, writeSync, readFileSync } = fs;
const { stringify } = JSON;
const uptime = process.uptime.bind(process);

/** Seconds that looking between tests may take before it is weighed against the tests' own time. */
const FREE_TIME = 3;

/** Programs that only start others. Coverage would slow them for nothing. */
const LAUNCHER = /(^|[\\/])(npm|npx|pnpm|yarn|corepack|tsc|vitest)(-cli)?(\.[cm]?js)?$/;

function cover(folder: string): void {
  const settings = JSON.parse(readFileSync(path.join(folder, 'settings.json'), 'utf8')) as V8Settings;
  const others = new Set(settings.others);
  const log = openSync(path.join(folder, `${process.pid}-${threadId}.jsonl`), 'a');
  const write = (record: V8Record): void => void writeSync(log, `${stringify(record)}\n`);
  const session = new Session();
  session.connect();
  // A session with its own thread answers before `post` returns.
  const ask = <T>(method: string, parameters = {}): T | undefined => {
    let answer: T | undefined;
    session.post(method, parameters, (_error, result) => (answer = result as T));
    return answer;
  };

  const isReported = new Map<string, boolean>();
  let isDebugging = false;
  const introduce = ({ scriptId: id, url }: Profiler.ScriptCoverage): boolean => {
    const file = path.normalize((url.startsWith('file:///') ? fileURLToPath(url) : url).replace(/\?.*/, ''));
    if (
      !file.startsWith(settings.root + path.sep) ||
      /[\\/]node_modules[\\/]|\[eval\d*\]$/.test(file.slice(settings.root.length))
    )
      return false;
    write({ type: 'loaded', file });
    if (others.has(file)) return false;
    // Only the debugger has a script's text as it was compiled. It stays on, since turning it off drops the counters.
    if (!isDebugging) ask('Debugger.enable');
    if (!isDebugging) ask('Debugger.setSkipAllPauses', { skip: true });
    isDebugging = true;
    const text =
      ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId: id })?.scriptSource ?? '';
    write({ type: 'script', id, file, text });
    return true;
  };
  const take = (tests: string[][]): void => {
    for (const script of ask<{ result: Profiler.ScriptCoverage[] }>('Profiler.takePreciseCoverage')?.result ??
      []) {
      if (!isReported.has(script.scriptId)) isReported.set(script.scriptId, introduce(script));
      if (!isReported.get(script.scriptId)) continue;
      const ranges = script.functions.flatMap((each) =>
        each.ranges.map(({ startOffset, endOffset, count }): V8Range => [startOffset, endOffset, count]),
      );
      write({ type: 'ranges', id: script.scriptId, tests, ranges });
    }
    write({ type: 'whole' });
  };

  // Each look walks the heap. Once that takes most of the time, the rest of the tests are traced as one.
  let spent = 0;
  let isBlurred = false;
  const atBoundary = (tests: string[][], mayBeLast: boolean): void => {
    if (isBlurred && !mayBeLast) return write({ type: 'open' });
    const started = uptime();
    take(isBlurred ? [] : tests);
    spent += uptime() - started;
    isBlurred ||= spent > Math.max(FREE_TIME, uptime() / 2);
  };

  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  // A runner's idle workers are killed too, but only a test starts a process that could hide something.
  if (isMainThread && process.env.PROBATIVE_INSIDE_TESTS && !/node_modules/.test(process.argv[1] ?? ''))
    write({ type: 'open' });
  process.on('exit', followTests(atBoundary));
}

const folder = process.env.PROBATIVE_COVERAGE;
// The parent of `node --test` has no inspector.
const isTestParent =
  process.execArgv.includes('--test') && !process.execArgv.some((arg) => /isolation=none/.test(arg));
if (folder && !isTestParent && !(isMainThread && LAUNCHER.test(process.argv[1] ?? ''))) cover(folder);
