import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const SLOW_FILES = /[/\\]test[/\\](cases|editor|faults|packaging|unit.agents-story)\b/;

/** Vitest guesses a file's time from its size, and the small files that load the cases would end last, alone. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) =>
      Number(moduleId.endsWith('replay.test.ts')) + Number(SLOW_FILES.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(b) - rank(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/demo/**'],
    // Tests start real runners and editors; the limits only catch a hang.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: '100%',
    maxConcurrency: 2,
    sequence: { sequencer: SlowFirst },
  },
});
