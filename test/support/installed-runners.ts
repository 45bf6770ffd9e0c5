// The npm test runners that cases and tests use. `setup` installs them before the full tier starts.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { installingEnvironment, TOOL_CACHE } from './scratch';

/** The exact packages behind each word that a case's `needs:` line may hold. */
const RUNNERS: Record<string, string> = {
  '@playwright/test@1': '@playwright/test@1.66.1',
  'ava@6': 'ava@6.4.1',
  jest: 'jest@29.7.0',
  'jest@27': 'jest@27.5.1',
  'jest@30': 'jest@30.5.2',
  mocha: 'mocha@10.8.2',
  'mocha@6': 'mocha@6.2.3',
  'nx@20': 'nx@20.8.4',
  'pnpm@12+mocha@12': 'pnpm@12.31.0+mocha@12.0.3',
  'tap@16': 'tap@16.3.10',
  'ts-jest@29+jest@29+typescript@5+@types/jest@29':
    'ts-jest@29.4.16+jest@29.7.0+typescript@5.9.3+@types/jest@29.5.14',
  'turbo@2': 'turbo@2.11.18',
  'typescript@5': 'typescript@5.9.3',
  vitest: 'vitest@3.2.7',
  'vitest@0.34': 'vitest@0.34.6',
  'vitest@4': 'vitest@4.1.12',
  'vitest@5': 'vitest@5.1.2',
  'vitest@4+typescript@5': 'vitest@4.1.12+typescript@5.9.3',
};
/** The runners' own dependencies are the newest that were published before this day. */
const PUBLISHED_BEFORE = '2027-01-02';

const folderOf = (spec: string) => path.join(TOOL_CACHE, spec.replaceAll('/', '-'));

/** The npm packages that a word such as `jest` or `mocha@6` stands for. Returns undefined for any other tool. */
export function runnerPackage(word: string): string | undefined {
  if (!RUNNERS[word] && word.includes('@')) throw new Error(`Pin "${word}" in installed-runners.ts.`);
  return RUNNERS[word];
}

/** Gives `root` a node_modules that holds these packages. */
export function copyInstalled(spec: string, root: string) {
  execFileSync('cp', ['-a', path.join(folderOf(spec), 'node_modules'), root]);
}

export function setup() {
  fs.mkdirSync(TOOL_CACHE, { recursive: true });
  for (const spec of Object.values(RUNNERS).filter((each) => !fs.existsSync(folderOf(each)))) {
    // The folder gets its name only when it is complete.
    const draft = fs.mkdtempSync(`${folderOf(spec)}-`);
    const flags = ['--prefix', draft, '--before', PUBLISHED_BEFORE, '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...flags, ...spec.split('+')], {
      env: installingEnvironment(),
      stdio: 'pipe',
      shell: process.platform === 'win32',
    });
    fs.renameSync(draft, folderOf(spec));
  }
}
