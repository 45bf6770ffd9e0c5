import fs from 'fs';
import path from 'path';
import { describeError, openLog } from './events';

const { writeSync } = fs;

/** In tap's own process: every test runs, no snapshot is written, and coverage fails nothing. */
export function probeTapRun(folder: string): void {
  openLog(folder);
  Object.assign(process.env, {
    TAP_BAIL: '0',
    TAP_SNAPSHOT: '0',
    TAP_CHECK_COVERAGE: '0',
    TAP_ALLOW_INCOMPLETE_COVERAGE: '1',
    TAP_ALLOW_EMPTY_COVERAGE: '1',
  });
}

/** In the process of one test file: keeps the TAP that it prints. */
export function probeTapFile(folder: string, file: string): void {
  const log = openLog(folder);
  if (log.selection?.only.every((test) => test.file !== file)) {
    writeSync(1, 'TAP version 13\n1..0 # SKIP not selected\n');
    process.exit(0);
  }
  const copy = fs.openSync(path.join(folder, `${Date.now()}-${process.pid}.tap`), 'a');
  writeSync(copy, `${file}\n`);
  let hasResults = false;
  const write = process.stdout.write.bind(process.stdout) as (...args: unknown[]) => boolean;
  process.stdout.write = (...args: unknown[]) => {
    hasResults ||= /^\s*(not )?ok /m.test(String(args[0]));
    writeSync(copy, String(args[0]));
    return write(...args);
  };
  let crash: unknown;
  process.on('uncaughtExceptionMonitor', (error) => void (crash ??= error));
  process.on('exit', () => {
    if (crash && !hasResults) log.write({ type: 'load-error', file, message: describeError(crash) });
  });
}
