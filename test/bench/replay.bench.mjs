// Times a replay of the change that a repository holds, beside the plain run and beside a work tree with an install.
// The repository is only read. Its change may be uncommitted, or its last commit.
import { execSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { importSource, median } from './support.mjs';

export const usage = 'REPOSITORY "TEST COMMAND" ["INSTALL COMMAND"]';

const ROUNDS = 5;

async function timed(work) {
  const started = performance.now();
  const value = await work();
  return { value, time: performance.now() - started };
}

function shell(line, cwd) {
  return new Promise((resolve) => spawn(line, { cwd, shell: true, stdio: 'ignore' }).on('exit', resolve));
}

/** As the editor does it: from the end of the user's run to the first verdict, and to the confirmed one. */
async function watchedReplay({ CheckService }, repository, run) {
  const service = new CheckService(repository);
  const started = performance.now();
  let first;
  service.watch(() => {
    if (service.ledger.checks(1)[0]?.reportedAt >= startedAt) first ??= performance.now() - started;
  });
  const startedAt = Date.now();
  const id = await service.ended({ ...run, source: 'terminal', exitCode: 0 });
  await service.idle();
  const final = performance.now() - started;
  await service.dispose();
  const report = service.report(id);
  if (!report) throw new Error(service.ledger.check(id)?.reason ?? 'The command holds no check.');
  return { first, final, overhead: final - report.timing.tests, report };
}

async function workTreeReplay(root, scratch, { base, split }, command, install) {
  const tree = path.join(scratch, 'work-tree');
  execSync(`git worktree add --quiet --detach "${tree}" ${base.commit}`, { cwd: root });
  for (const { path: file, side, status } of split) {
    if (side === 'test' && status !== 'deleted') fs.cpSync(path.join(root, file), path.join(tree, file));
  }
  if ((await shell(install, tree)) !== 0) throw new Error(`"${install}" failed in the work tree.`);
  await shell(command, tree);
}

export async function run([source, command, install]) {
  if (!source || !command) throw new Error(`Usage: npm run bench -- replay ${usage}`);
  const engine = await importSource('checks/service', 'project/repository');
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-bench-')));
  try {
    // The rounds edit files, so they work on a copy.
    const root = path.join(scratch, path.basename(path.resolve(source)));
    execSync(`cp -a "${path.resolve(source)}" "${root}"`);
    for (const shim of execSync(
      'grep -rlsF --include="*" "$FROM" $(find . -name .bin -type d) /dev/null || true',
      { cwd: root, env: { ...process.env, FROM: path.resolve(source) }, encoding: 'utf8' },
    )
      .split('\n')
      .filter(Boolean)) {
      fs.writeFileSync(
        path.join(root, shim),
        fs.readFileSync(path.join(root, shim), 'utf8').replaceAll(path.resolve(source), root),
      );
    }
    // The rounds' edits must add to the change, and not take its place.
    if (!execSync('git status --porcelain', { cwd: root, encoding: 'utf8' }))
      execSync('git reset --quiet HEAD~1', { cwd: root });
    // Otherwise the cold replay would wait for the disk to take in that copy.
    execSync('sync');
    const repository = await engine.openRepository(root);
    const env = { ...process.env, XDG_CACHE_HOME: path.join(scratch, 'cache') };
    const plain = async () => (await timed(() => shell(command, root))).time;
    const replay = (duration) =>
      watchedReplay(engine, repository, { line: command, cwd: root, env, duration });
    const touch = (side, { split }) => {
      const file = split.find((change) => change.side === side && change.status !== 'deleted')?.path;
      if (file) fs.appendFileSync(path.join(root, file), '\n');
    };

    const cold = await replay(await plain());
    const rounds = [];
    for (let round = 0; round < ROUNDS; round += 1) {
      const duration = await plain();
      touch('test', cold.report);
      const warm = await replay(duration);
      touch('production', cold.report);
      rounds.push({ duration, warm, loop: await replay(duration) });
    }
    if (
      rounds.some(({ warm, loop }) =>
        [warm, loop].some(({ report }) => report.verdict !== cold.report.verdict),
      )
    )
      throw new Error('The verdict changed between the rounds.');
    const ms = (pick) => `${Math.round(median(rounds.map(pick)))} ms`;
    const withInstall =
      install && (await timed(() => workTreeReplay(root, scratch, cold.report, command, install)));
    console.log(
      `${cold.report.verdict}: ${cold.report.reason}\nMedians of ${ROUNDS}; the cold replay and the work tree ran once.\n`,
    );
    console.table({
      'plain run': ms(({ duration }) => duration),
      'work tree + install + run': withInstall
        ? `${Math.round(withInstall.time)} ms`
        : 'no install command given',
      'cold: confirmed verdict': `${Math.round(cold.final)} ms`,
      'cold: overhead': `${Math.round(cold.overhead)} ms`,
      'tests changed: first verdict': `${ms(({ warm }) => warm.first)} (${median(rounds.map(({ warm, duration }) => warm.first / duration)).toFixed(2)} x plain)`,
      'tests changed: confirmed verdict': ms(({ warm }) => warm.final),
      'tests changed: overhead': ms(({ warm }) => warm.overhead),
      'production changed: first verdict': ms(({ loop }) => loop.first),
      'production changed: confirmed verdict': ms(({ loop }) => loop.final),
      'production changed: overhead': ms(({ loop }) => loop.overhead),
    });
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
