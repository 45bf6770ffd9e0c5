import path from 'node:path';
import { namesIn, readText } from '../../../platform/files';
import { relativeInside } from '../../../platform/paths';
import type { Runner } from '../../../lab/runners/runner';
import { readTap } from '../../../lab/runners/tap';
import { nodeRunner, startsBinary } from './probed';

const probed = nodeRunner('tap', 'tap', {
  matches: (argv) =>
    startsBinary(argv, /^tap$/) &&
    !/^(plugin|build|config|report|repl|replay|versions?|list|help)$/.test(argv[1] ?? ''),
  watches: (argv) => argv.includes('--watch') || argv.includes('-w'),
  repeatable: (argv) => argv.filter((arg) => !/^(--snapshot|-w|--watch|-n|--changed)$/.test(arg)),
});

/** Each test file's process leaves its path and its own TAP in a file, whatever the user's reporter makes of that. */
export const tap: Runner = {
  ...probed,
  async collect(run, output, end) {
    const report = await probed.collect(run, output, end);
    const folder = path.join(run.scratch, 'tap');
    for (const name of namesIn(folder).filter((each) => each.endsWith('.tap'))) {
      const [named = '', ...lines] = (readText(path.join(folder, name)) ?? '').split('\n');
      const file = relativeInside(run.root, named) ?? named;
      const tests = (await readTap(lines.join('\n'), 'subtests')) ?? [];
      // Once tap has loaded, it reports an error in the rest of the file as a failure of its own.
      const crash = tests.length === 1 && /^tapCaught: (uncaught|unhandled)/m.test(tests[0]?.message ?? '');
      if (crash) report?.loadErrors.push({ scope: file, message: tests[0]?.message ?? '' });
      else report?.tests.push(...tests.map((test) => ({ ...test, file })));
    }
    return report;
  },
};
