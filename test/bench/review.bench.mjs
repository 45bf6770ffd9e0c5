// Measures the gate on a real repository. `gate` moves its branches, so give it a clone of its own, with no remote.
import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';

export const usage = 'gate FOLDER TIP COMMITS [INSTALL]';

const CLI = process.env.PROBATIVE ?? path.resolve(import.meta.dirname, '../../dist/probative.cjs');

/** Runs the gate with no command on each commit, as a branch off its first parent. Prints a JSON line for each. */
function gateHistory(folder, tip, count, install) {
  const git = (...args) => execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).trim();
  const trunks = git('branch', '--format=%(refname:short)', '--list', 'main', 'master').split('\n');
  for (const commit of git('rev-list', '--first-parent', `--max-count=${count}`, tip).split('\n')) {
    git('checkout', '-q', '-f', '-B', 'proposed', commit);
    for (const trunk of trunks) git('branch', '-f', trunk, `${commit}^`);
    if (install) spawnSync('bash', ['-c', install], { cwd: folder });
    const { seconds, stdout, stderr, status } = timed(process.execPath, [CLI, 'check', '--json'], folder);
    const { summary = stderr, command, findings = [] } = JSON.parse(stdout || '{}');
    const found = findings.map((one) => `${one.severity} ${one.kind} ${one.file}:${one.line} ${one.message}`);
    const subject = git('log', '-1', '--format=%h %s');
    console.log(JSON.stringify({ subject, status, seconds: Math.round(seconds), command, summary, found }));
  }
}

function timed(program, args, cwd) {
  const started = performance.now();
  const result = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return { seconds: (performance.now() - started) / 1000, ...result };
}

export function run([kind, folder, ...rest]) {
  if (kind === 'gate' && rest[1]) gateHistory(path.resolve(folder), ...rest);
  else throw new Error(`Usage: npm run bench -- review ${usage}`);
}
