// The editor tests install the .vsix, so it is packed anew before them.
import { execFileSync } from 'node:child_process';

export function setup() {
  execFileSync(process.execPath, ['scripts/package.mjs'], { stdio: 'inherit' });
}
