// Times replays and checks of the change that a repository holds, each beside the plain run of the same round.
// The repository is only read. Its change may be uncommitted, or its last commit.
import { execFileSync, execSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { importSource, median } from './support.mjs';

export const usage =
  'REPOSITORY "TEST COMMAND" [--check] [--own "COMMAND OF THE CHANGED TESTS"] [--build COMMAND] [--copies N] [--rounds N]';

const CLI = path.resolve(import.meta.dirname, '../../dist/probative.cjs');
const OPTIONS = {
  check: { type: 'boolean' },
  own: { type: 'string' },
  build: { type: 'string' },
  copies: { type: 'string', default: '1' },
  rounds: { type: 'string', default: '3' },
};

/** Of the whole machine, so that no child is missed. The machine must be idle. */
const cpuTime = () => os.cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);

function stopwatch() {
  const [started, cpu] = [performance.now(), cpuTime()];
  return () => ({ time: performance.now() - started, cpu: cpuTime() - cpu });
}

async function timedLine(line, cwd, env) {
  const stop = stopwatch();
  const status = await new Promise((resolve) =>
    spawn(line, { cwd, env, shell: true, stdio: 'ignore' }).on('exit', resolve),
  );
  if (status !== 0) throw new Error(`"${line}" ended with ${status}.`);
  return stop();
}

/** As the editor does it: from the end of the user's run to the verdict, and to the complete account. */
async function watchedReplay({ CheckService }, repository, run) {
  const service = new CheckService(repository);
  const [stop, startedAt] = [stopwatch(), Date.now()];
  let verdict;
  service.watch(() => {
    const [check] = service.ledger.checks(1);
    if (check?.reportedAt >= startedAt) verdict ??= stop();
  });
  const id = await service.ended({ ...run, source: 'terminal', exitCode: 0 });
  await service.idle();
  const account = stop();
  await service.dispose();
  const report = service.report(id);
  if (!report) throw new Error(service.ledger.check(id)?.reason ?? 'The command holds no check.');
  return { verdict, account, report };
}

/** The rounds edit files, so they work on a copy whose change is uncommitted. */
function copyOf(source, scratch, copies) {
  const root = path.join(scratch, path.basename(source));
  execFileSync('cp', ['-a', source, root]);
  const shell = (line) =>
    execSync(line, { cwd: root, env: { ...process.env, FROM: source }, encoding: 'utf8' });
  const linesOf = (line) => shell(line).split('\n').filter(Boolean);
  for (const shim of linesOf('grep -rlsF "$FROM" $(find . -name .bin -type d) /dev/null || true')) {
    const file = path.join(root, shim);
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(source, root));
  }
  if (!shell('git status --porcelain')) shell('git reset --quiet HEAD~1');
  // Tests may go by their own names and places, so their folder is copied whole, as it is without the change.
  const [folder] = linesOf('git ls-files "*/*.test.*"')[0]?.split('/') ?? [];
  for (let copy = 1; copy < copies; copy += 1)
    shell(`git archive --prefix=${folder}${copy}/ HEAD:${folder} | tar x`);
  if (copies > 1)
    shell(
      'git ls-files -oz --exclude-standard | xargs -0 git add && git -c user.name=Bench -c user.email=bench@example.invalid commit -qnm Copies',
    );
  // Otherwise the first replay would wait for the disk to take in that copy.
  execSync('sync');
  return root;
}

async function measure(root, env, command, { check, own, build, copies, rounds }) {
  const engine = await importSource('checks/service', 'project/repository');
  const repository = await engine.openRepository(root);
  const rows = new Map();
  const note = (name, { time, cpu }, plain) =>
    rows.set(name, [...(rows.get(name) ?? []), { time, cpu, ratio: time / plain.time }]);
  const gate = (rest, more) =>
    timedLine(`node "${CLI}" check --offline --base HEAD ${rest}`, root, { ...env, ...more });

  let plain = await timedLine(command, root, env);
  const replay = () =>
    watchedReplay(engine, repository, { line: command, cwd: root, env, duration: plain.time });
  const cold = await replay();
  const touch = (wanted) => {
    const { path: file } = cold.report.split.findLast(
      ({ side, status }) => side === wanted && status !== 'deleted',
    );
    fs.appendFileSync(path.join(root, file), '\n');
  };
  note('no sandbox yet', cold.verdict, plain);
  for (let round = 0; round < Number(rounds); round += 1) {
    const built = build ? await timedLine(build, root, env) : { time: 0, cpu: 0 };
    if (round > 0 || copies === '1') plain = await timedLine(command, root, env);
    const whole = { time: built.time + plain.time, cpu: built.cpu + plain.cpu };
    note(build ? 'build and plain run' : 'plain run', whole, whole);
    for (const side of ['test', 'production']) {
      touch(side);
      const { verdict, account, report } = await replay();
      if (report.verdict !== cold.report.verdict) throw new Error(`The verdict changed: ${report.reason}`);
      note(`${side} code changed`, verdict, whole);
      note(`${side} code changed, complete account`, account, whole);
    }
    // A new variable voids what is remembered of the base.
    const fresh = { BENCH_ROUND: round };
    if (check) {
      note('check -- COMMAND', await gate(`-- '${command}'`, fresh), whole);
      for (const side of ['production', 'test']) {
        touch(side);
        note(`the same, ${side} code changed`, await gate(`-- '${command}'`, fresh), whole);
      }
    }
    if (own) {
      const alone = await timedLine(own, root, env);
      note('plain run of the changed tests', alone, alone);
      note('check', await gate('', fresh), alone);
    }
  }
  console.log(`${cold.report.verdict}: ${cold.report.reason}\nMedians of ${rounds}.`);
  const seconds = (samples, field) => Number((median(samples.map((each) => each[field])) / 1000).toFixed(1));
  console.table(
    [...rows].map(([name, samples]) => ({
      name,
      seconds: seconds(samples, 'time'),
      'CPU seconds': seconds(samples, 'cpu'),
      'times plain': Number(median(samples.map(({ ratio }) => ratio)).toFixed(2)),
    })),
  );
}

export async function run(args) {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [source, command] = positionals;
  if (!command) throw new Error(`Usage: npm run bench -- replay ${usage}`);
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-bench-')));
  try {
    const root = copyOf(path.resolve(source), scratch, Number(values.copies));
    await measure(root, { ...process.env, XDG_CACHE_HOME: path.join(scratch, 'cache') }, command, values);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
