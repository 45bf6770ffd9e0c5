import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { undeclaredNames } from '../../server/languages/javascript/deps/deep/compiler';
import { scratchFolder, writeFiles } from '../support/scratch';

test('a TypeScript checker that does not finish is ended after a minute', async () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'typescript.js': 'for (;;);' });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());

  const names = undeclaredNames({ compiler: path.join(folder, 'typescript.js'), files: [], others: [] });
  const ending = names.catch((error: unknown) => String(error));
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await ending).toContain('aborted');
});
