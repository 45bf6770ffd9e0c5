import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/demo/**'],
    // Tests start real runners and editors; the limits only catch a hang.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    maxWorkers: '100%',
    maxConcurrency: 2,
  },
});
