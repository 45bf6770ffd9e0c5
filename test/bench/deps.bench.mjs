// Times `probative deps` on a project beside knip and fallow, and the path from an edit to its findings.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

export const usage = 'PROJECT [--knip PATH] [--fallow PATH] [--rounds N]';

const ROOT = path.resolve(import.meta.dirname, '../..');
/** GNU time, for peak memory and CPU time. Without it those columns stay empty. */
const TIME =
  process.platform === 'linux' && existsSync('/usr/bin/time') ? ['/usr/bin/time', '-f', '\n%U %S %M'] : [];
const EDITS = 200;

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

function measure(command, cwd) {
  const [program, ...args] = [...TIME, ...command];
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const seconds = (performance.now() - start) / 1000;
  if (error || status > 1) throw new Error(`${command.join(' ')} failed: ${error?.message ?? stderr}`);
  const [user, system, kilobytes] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { seconds, cpu: user + system, megabytes: kilobytes / 1024 };
}

/** The tools take turns, so that a busy moment hits all alike. The first round fills caches and is dropped. */
function compare(tools, project, rounds) {
  const samples = Array.from({ length: rounds + 1 }, (_, round) => {
    // Any change of a variable voids the scan cache, and keeps the registries' answers.
    process.env.BENCH_ROUND = `${process.pid}.${round}`;
    return Object.values(tools).map((command) => measure(command, project));
  }).slice(1);
  const median = (tool, field) =>
    Number(
      percentile(
        samples.map((round) => round[tool][field]),
        0.5,
      ).toFixed(2),
    );
  return Object.keys(tools).map((name, tool) => ({
    name,
    seconds: median(tool, 'seconds'),
    'CPU seconds': median(tool, 'cpu'),
    MB: Math.round(median(tool, 'megabytes')),
  }));
}

/** The checker as the language server holds it. The bundle goes in dist/, where it finds its data. */
async function withChecker(project, use) {
  const outdir = mkdtempSync(path.join(ROOT, 'dist', 'bench-'));
  try {
    const banner = {
      js: "import { createRequire as make } from 'node:module'; const require = make(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;",
    };
    const options = {
      bundle: true,
      platform: 'node',
      format: 'esm',
      mainFields: ['module', 'main'],
      logLevel: 'error',
    };
    const contents = "export * from './server/deps'; export * from './server/languages';";
    const outfile = path.join(outdir, 'index.js');
    await build({ ...options, stdin: { contents, resolveDir: ROOT }, outfile, banner });
    const { DependencyChecker, LANGUAGES } = await import(pathToFileURL(outfile));
    return await use(
      new DependencyChecker({ languages: LANGUAGES, root: project, trusted: true, offline: true }),
    );
  } finally {
    rmSync(outdir, { recursive: true });
  }
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The start of the project's largest TypeScript file, with an import on the last line, so that all must be read. */
function fileToEdit(project) {
  const listed = spawnSync('git', ['ls-files', '*.ts'], {
    cwd: project,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  }).stdout;
  const sizeOf = (file) => statSync(path.join(project, file)).size;
  const file = listed
    .trim()
    .split('\n')
    .reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
  const lines = readFileSync(path.join(project, file), 'utf8').split('\n').slice(0, 1999);
  return { file, lines: [...lines, 'await import("react");'] };
}

async function timeRunningChecker(checker, project, rounds) {
  const [scans, edits] = [[], []];
  for (let round = 0; round <= rounds; round += 1) {
    checker.invalidate();
    scans.push(await timed(() => checker.checkFiles()));
  }
  const { file, lines } = fileToEdit(project);
  for (let edit = 0; edit < EDITS; edit += 1) {
    const text = `/* ${edit} */${lines.join('\n')}`;
    edits.push(await timed(() => checker.checkText(file, text)));
  }
  console.log(`Rescan in a running checker: ${(percentile(scans.slice(1), 0.5) / 1000).toFixed(2)} s`);
  console.log(
    `Edit to findings, ${lines.length} lines: median ${percentile(edits, 0.5).toFixed(1)} ms, p95 ${percentile(edits, 0.95).toFixed(1)} ms`,
  );
}

export async function run(args) {
  const options = {
    knip: { type: 'string' },
    fallow: { type: 'string' },
    rounds: { type: 'string', default: '5' },
  };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (positionals.length !== 1) throw new Error(`Usage: npm run bench -- deps ${usage}`);
  const [project, rounds] = [path.resolve(positionals[0]), Number(values.rounds)];
  const fallow = values.fallow && [path.resolve(values.fallow), 'dead-code', '--unlisted-deps', '--quiet'];
  const probative = [process.execPath, path.join(ROOT, 'dist/probative.cjs'), 'deps'];
  const tools = {
    'probative, first scan': probative,
    'probative, second run': probative,
    ...(fallow && { 'fallow, no cache': [...fallow, '--no-cache'], 'fallow, cached': fallow }),
    ...(values.knip && {
      knip: [path.resolve(values.knip), '--include', 'unlisted', '--no-exit-code', '--no-progress'],
    }),
  };
  console.table(compare(tools, project, rounds));
  await withChecker(project, (checker) => timeRunningChecker(checker, project, rounds));
}
