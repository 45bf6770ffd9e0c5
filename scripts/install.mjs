// Installs the locked dependencies unless they are there already, so that one command works in a fresh clone.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
const installed = packagesIn('node_modules/.package-lock.json');
const isCurrent = ([place, wanted]) =>
  !place || wanted.optional || installed[place]?.version === wanted.version;

if (!Object.entries(packagesIn('package-lock.json')).every(isCurrent)) {
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { stdio: 'inherit' });
}
