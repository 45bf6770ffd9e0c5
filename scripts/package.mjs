// Packs the built extension as probative.vsix.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';

const FILE = 'probative.vsix';
const LIMIT = 6_000_000;
const FLAGS = ['--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links'];
/** VS Code shows no relative picture on an extension's page, and its readers have no clone. */
const PAGE = ['--readme-path', 'docs/extension-page.md'];

// In a process of its own, so that its listing of every file stays out of sight.
const vsce = createRequire(import.meta.url).resolve('@vscode/vsce/vsce');
execFileSync(process.execPath, [vsce, 'package', '--out', FILE, ...FLAGS, ...PAGE], { stdio: 'pipe' });

const { size } = statSync(FILE);
if (size > LIMIT) throw new Error(`${FILE} has ${size} bytes, and the limit is ${LIMIT}.`);
console.log(`Wrote ${FILE} (${(size / 1e6).toFixed(1)} MB).`);
