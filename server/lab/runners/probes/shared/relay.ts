// Stands between a check and a toolchain program: `TOOL-relay.cjs FOLDER TOOL PROGRAM ARGUMENT...`. It makes a test run
// report and select tests however it was started, keeps the output in FOLDER/TOOL, and skips what would install.
import { spawn } from 'node:child_process';
import { openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import path from 'node:path';
import { pathVariableOf } from '../../../../platform/programs';
import {
  END_OF_LOG,
  SKIPS_LINTS,
  type OutputFollower,
  type RelayContext,
  type RelayedTool,
  type RelayPlan,
} from './relayed-tool';

/** Past this, a test that floods its output loses it, and only results are kept. */
const LONGEST_LOG = 128 * 2 ** 20;
const LONGEST_LINE = 2 ** 22;

/** The environment as the check gave it, without our own folder on PATH: a test that runs the tool gets the real one. */
function toolEnvironment(relayFolder: string): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE, PROBATIVE_NODE_OPTIONS, NODE_OPTIONS, ...env } = process.env;
  const name = pathVariableOf(env);
  const folders = (env[name] ?? '').split(path.delimiter);
  env[name] = folders
    .filter((each) => path.resolve(each) !== path.resolve(relayFolder, 'bin'))
    .join(path.delimiter);
  return PROBATIVE_NODE_OPTIONS ? { ...env, NODE_OPTIONS: PROBATIVE_NODE_OPTIONS } : env;
}

function record(
  output: NodeJS.ReadableStream,
  follower: OutputFollower,
  args: string[],
  { folder, cwd }: RelayContext,
  resultLine: RegExp,
): void {
  const name = path.join(folder, `${Date.now()}-${process.pid}`);
  const log = openSync(`${name}.log`, 'w');
  let size = writeSync(log, `${JSON.stringify({ cwd, args })}\n`);
  let isMarked = false;
  const mark = (isCompiling: boolean): void => {
    if (isCompiling && !isMarked) writeFileSync(`${name}.compiling`, '');
    if (!isCompiling && isMarked) rmSync(`${name}.compiling`, { force: true });
    isMarked = isCompiling;
  };
  mark(follower.isCompiling());

  let unended = '';
  output.setEncoding('utf8');
  output.on('data', (chunk: string) => {
    const lines = (unended + chunk).split(/\r?\n/);
    unended = (lines.pop() ?? '').slice(-LONGEST_LINE);
    const results = (): string => lines.map((line) => (resultLine.test(line) ? `\n${line}\n` : '')).join('');
    size += writeSync(log, size < LONGEST_LOG ? chunk : results());
    process.stdout.write(lines.map((line) => follower.show(line)).join(''));
    mark(follower.isCompiling());
  });
  output.on('end', () => {
    process.stdout.write(unended);
    writeSync(log, `\n${END_OF_LOG}`);
    mark(false);
  });
}

/** `resultLine` matches the lines of output that hold results. */
export function relay(
  decide: RelayedTool,
  resultLine: RegExp,
  [relayFolder = '', tool = '', program = '', ...given]: string[],
): void {
  // A reader such as `head` may close the pipe, and the log is still wanted.
  process.stdout.on('error', () => undefined);
  const folder = path.join(relayFolder, tool);
  const plan = JSON.parse(readFileSync(path.join(folder, 'plan.json'), 'utf8')) as RelayPlan;
  const context = { ...plan, folder, cwd: process.cwd(), env: toolEnvironment(relayFolder) };
  const relayed = decide(given, context);
  if (relayed.kind === 'skip' || (relayed.kind === 'lint' && process.env[SKIPS_LINTS]))
    return console.error(`Not repeated in a replay: ${tool} ${given.join(' ')}`);

  // The shell joins the two streams, which alone keeps their order, and reports a missing program as it would have.
  const isTests = relayed.kind === 'tests';
  const child = spawn('sh', ['-c', `exec "$@"${isTests ? ' 2>&1' : ''}`, 'sh', program, ...relayed.args], {
    env: context.env,
    stdio: ['inherit', isTests ? 'pipe' : 'inherit', 'inherit'],
  });
  if (isTests && child.stdout) record(child.stdout, relayed.follower, relayed.args, context, resultLine);
  child.on('exit', (code) => {
    process.exitCode = code ?? 1;
    // A process that a test left behind may hold the pipe open for ever.
    setTimeout(() => child.stdout?.destroy(), 1000).unref();
  });
}
