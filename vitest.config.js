import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const SLOW_FILES = /[/\\]test[/\\](cases|editor|agents)\b|faults|sequences|story/;

/** Vitest guesses a file's time from its size, and the small files that load the cases would end last, alone. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) =>
      Number(moduleId.endsWith('replay.test.ts')) + Number(SLOW_FILES.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(b) - rank(a));
  }
}

const tier = (name, folders, settings) => ({
  extends: true,
  test: {
    name,
    include: folders.map((folder) => `test/${folder}/**/*.test.ts`),
    env: { PROBATIVE_TEST_TIER: name },
    ...settings,
  },
});

export default defineConfig({
  test: {
    // Tests start real runners and editors; the limits only catch a hang.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: '100%',
    maxConcurrency: 2,
    sequence: { sequencer: SlowFirst },
    projects: [
      tier('quick', ['quick']),
      tier('main', ['main', 'cases', 'stored'], { globalSetup: 'test/support/build.ts' }),
      tier('full', ['full', 'cases', 'agents'], {
        globalSetup: ['test/support/build.ts', 'test/support/installed-runners.ts'],
        exclude: ['test/cases/deps.test.ts'],
      }),
      tier('editor', ['editor'], {
        globalSetup: ['test/support/build.ts', 'test/editor/pack.ts'],
        // Each file starts VS Code and a browser, so they run one at a time, after all other tiers.
        maxWorkers: 1,
        sequence: { groupOrder: 1 },
      }),
    ],
  },
});
