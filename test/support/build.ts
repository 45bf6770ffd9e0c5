// Runs before the tests that start the product, so that none meets a stale dist/.
import { execFileSync } from 'node:child_process';

export function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
