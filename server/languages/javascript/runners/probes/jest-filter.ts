import { createRequire } from 'module';
import { readSelection, readStage } from './shared/events';

function jestMajor(): number {
  const { version } = createRequire(process.env.PROBATIVE_JEST_MAIN ?? '')('jest/package.json') as {
    version: string;
  };
  return Number.parseInt(version, 10);
}

/** Jest's `--filter`: keeps the test files that hold a selected test, or those of the stage. */
function filter(files: string[]): { filtered: (string | { test: string })[] } {
  const folder = process.env.PROBATIVE_EVENTS ?? '';
  const wanted = new Set(readSelection(folder)?.only.map(({ file }) => file) ?? readStage(folder)?.files);
  const kept = files.filter((file) => wanted.has(file));
  return { filtered: jestMajor() >= 30 ? kept : kept.map((test) => ({ test })) };
}

module.exports = filter;
