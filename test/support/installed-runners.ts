import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { installingEnvironment, TOOL_CACHE } from './scratch';

const DEFAULT_VERSIONS: Record<string, string> = { vitest: 'vitest@3', jest: 'jest@29', mocha: 'mocha@10' };

/** The npm packages that a case's `needs:` word stands for, such as `jest`, `mocha@6` or `ts-jest@29+jest@29`. */
export function runnerPackage(word: string) {
  return DEFAULT_VERSIONS[word] ?? (/^[@\w/-]+@\d/.test(word) ? word : undefined);
}

/** Gives `root` a node_modules that holds these packages. */
export function copyInstalled(spec: string, root: string) {
  const folder = path.join(TOOL_CACHE, spec.replaceAll('/', '-'));
  if (!fs.existsSync(folder)) {
    fs.mkdirSync(TOOL_CACHE, { recursive: true });
    const draft = fs.mkdtempSync(`${folder}-`);
    execFileSync('npm', ['install', '--prefix', draft, '--no-audit', '--no-fund', ...spec.split('+')], {
      env: installingEnvironment(),
      stdio: 'pipe',
      shell: process.platform === 'win32',
    });
    // Another worker may have got there first.
    if (fs.existsSync(folder)) fs.rmSync(draft, { recursive: true });
    else fs.renameSync(draft, folder);
  }
  execFileSync('cp', ['-a', path.join(folder, 'node_modules'), root]);
}
