// Makes a git repository of the demo project, with a fix that is not yet committed, and runs both checks on it.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const cli = path.resolve('dist/probative.cjs');
const demo = path.join(mkdtempSync(path.join(tmpdir(), 'probative-')), 'demo');
const identity = [
  '-c',
  'user.name=Demo',
  '-c',
  'user.email=demo@example.invalid',
  '-c',
  'commit.gpgsign=false',
];
const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: demo, stdio: 'pipe' });

/** Runs the CLI in the demo, and fails unless it exits as the demo is built to. */
function show(args, expectedStatus) {
  console.log(`\n$ probative ${args.join(' ')}\n`);
  const { status } = spawnSync(process.execPath, [cli, ...args], { cwd: demo, stdio: 'inherit' });
  if (status !== expectedStatus)
    throw new Error(`probative ${args[0]} exited with ${status}, not ${expectedStatus}.`);
}

cpSync('test/demo/before', demo, { recursive: true });
git('init', '--quiet');
git('add', '--all');
git('commit', '--quiet', '--no-verify', '--message', 'Add the cart');
cpSync('test/demo/after', demo, { recursive: true });

console.log(
  '\nIn the demo, an agent has fixed a bug, added two tests and imported a function that Node.js lacks.',
);
show(['replay', '--', 'npm', 'test'], 0);
show(['deps'], 1);

console.log(`
To see it in the editor:

  code --install-extension probative.vsix
  code "${demo}"

Then run "npm test" in its terminal, and open test/cart.test.js and src/receipt.js.`);
