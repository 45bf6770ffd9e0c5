// Starts Probative for an agent's plugin. scripts/plugins.mjs copies this into each.
// A plugin that was installed from a built checkout holds the CLI. Any other uses the one on this machine.
const { existsSync } = require('node:fs');
const path = require('node:path');

const own = path.join(__dirname, 'dist', 'probative.cjs');

if (existsSync(own)) {
  require(own);
} else {
  const { env, platform, argv } = process;
  const shell = platform === 'win32';
  const data = shell
    ? env.LOCALAPPDATA
    : env.XDG_DATA_HOME || path.join(require('node:os').homedir(), '.local/share');
  env.PATH += path.delimiter + path.join(data ?? '', 'probative');
  const { error } = require('node:child_process').spawnSync('probative', argv.slice(2), {
    stdio: 'inherit',
    shell,
  });
  if (error)
    console.error(
      'probative: This plugin holds no CLI, and none is on PATH. Install it from a built checkout.',
    );
}
