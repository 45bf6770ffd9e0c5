import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, scratchFolder, userEnvironment } from '../support/scratch';
import { needs } from '../support/toolchain';

test('under Wine, the parts of a replay that need no git work with drives, backslashes and cmd.exe', (context) => {
  needs(context, 'test -f "$WINDOWS_NODE" && wine --version');
  const folder = scratchFolder();
  const program = path.join(folder, 'checks.cjs');
  const entry = path.join(PROJECT_ROOT, 'test/support/windows-checks.ts');
  buildSync({ entryPoints: [entry], outfile: program, bundle: true, platform: 'node', logLevel: 'error' });
  const files = [program, folder, path.join(PROJECT_ROOT, 'dist/probes/node-preload.cjs')];
  // Node.js under Wine can't write to a Linux pipe.
  const output = fs.openSync(path.join(folder, 'output'), 'w');
  spawnSync('wine', [process.env.WINDOWS_NODE ?? '', ...files.map((file) => `Z:${file}`)], {
    env: userEnvironment(),
    stdio: ['ignore', output, output],
    timeout: 300_000,
  });
  fs.closeSync(output);
  expect(fs.readFileSync(path.join(folder, 'output'), 'utf8')).not.toContain('Error');
  expect(JSON.parse(fs.readFileSync(path.join(folder, 'seen.json'), 'utf8'))).toEqual({
    platform: 'win32',
    barrier: 'none',
    shim: '@"BOX\\tool.js"',
    kept: 'NODE_OPTIONS=--mine --ours',
    locks: ['function', 'undefined'],
    test: ['a.test.js', ['leaks'], 'passed'],
    leak: 'fix.js',
  });
});
