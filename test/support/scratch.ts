import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { workersDone } from './untouched';

export const PROJECT_ROOT = path.resolve(import.meta.dirname, '../..');
export const CLI = path.join(PROJECT_ROOT, 'dist/probative.cjs');

/** Kept between runs of the tests, since installing is slow. */
export const TOOL_CACHE = path.join(os.tmpdir(), 'probative-test-tools');

/** Makes a cache folder that is empty but for our own compiled code, which would cost each test a third of a second. */
export function cacheHome(folder: string) {
  const [shared, own] = [path.join(TOOL_CACHE, 'code'), path.join(folder, 'probative', 'code')];
  for (const each of [shared, path.dirname(own)]) fs.mkdirSync(each, { recursive: true, mode: 0o700 });
  if (!fs.existsSync(own)) fs.symlinkSync(shared, own, 'junction');
  return folder;
}

/** An empty folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-test-')));
  onTestFinished(async () => {
    await workersDone(folder);
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  return folder;
}

export function writeFiles(root: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    const target = path.join(root, name);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content, { mode: content.toString().startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** Extra certificates double the start-up time of Node.js, so only an install gets them. */
export const installingEnvironment = () =>
  userEnvironment({ NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS });

/** This process's environment without what npm, Vitest and CI added, and with a git identity. */
export function userEnvironment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const added =
    /^(npm_|VITEST|TINYPOOL|NODE_(ENV|OPTIONS|EXTRA_CA_CERTS)$|INIT_CWD$|CI$|GIT_(DIR|INDEX_FILE|WORK_TREE)$)/;
  const kept = Object.entries(process.env).filter(([name]) => !added.test(name));
  const PATH = (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => !folder.endsWith(path.join('node_modules', '.bin')));
  return {
    ...Object.fromEntries(kept),
    PATH: PATH.join(path.delimiter),
    GIT_AUTHOR_NAME: 'Test',
    GIT_AUTHOR_EMAIL: 'test@example.invalid',
    GIT_COMMITTER_NAME: 'Test',
    GIT_COMMITTER_EMAIL: 'test@example.invalid',
    ...extra,
  };
}

/** Runs the built CLI. `json` is its standard output parsed, when that is JSON; a hook's answer may follow a progress line. */
export function runCli(args: string[], options: { cwd: string; env?: NodeJS.ProcessEnv; input?: string }) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: options.cwd,
    env: options.env ?? userEnvironment(),
  });
  child.stdin.on('error', () => undefined).end(options.input);
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  const finish = (status: number | null) => ({
    status,
    stdout,
    stderr,
    json: stdout.startsWith('{') ? JSON.parse(stdout.replace(/^\{"type":"progress".*\n/, '')) : undefined,
  });
  return new Promise<number | null>((resolve) => child.on('close', resolve)).then(finish);
}

/** A git repository with `files` committed, and a cache folder of its own. */
export function scratchRepository(files: Record<string, string | Buffer>) {
  const scratch = scratchFolder();
  const root = path.join(scratch, 'project');
  const env = userEnvironment({ XDG_CACHE_HOME: cacheHome(path.join(scratch, 'cache')) });
  const sh = (line: string) =>
    execFileSync('bash', ['-c', line], { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });
  fs.mkdirSync(root);
  writeFiles(root, files);
  sh('git init -q -b main && git add -A && git commit -q --allow-empty -m base');
  return {
    scratch,
    root,
    env,
    sh,
    /** Waits for the work that hooks and commands have left running. */
    settled: () => workersDone(scratch),
    write: (more: Record<string, string | Buffer>) => writeFiles(root, more),
    cli: (args: string[], input?: string) => runCli(args, { cwd: root, env, input }),
  };
}
