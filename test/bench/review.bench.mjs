// Measures the review on a real repository. `errors` checks its commits out, so give it a clone of its own.
import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { median } from './support.mjs';

export const usage = 'errors FOLDER COMMITS [--syntax] | cost FOLDER BASE COMMAND';

const ROOT = path.resolve(import.meta.dirname, '../..');
const ROUNDS = 7;

/** Only the parts that can give an error, since the hunks' runs would take hours and give warnings alone. */
async function loadReview() {
  const outfile = path.join(ROOT, 'dist', 'review-bench.mjs');
  const modules = [
    'project/repository',
    'project/store',
    'replay/index',
    'replay/split',
    'replay/language',
    'languages/index',
    'review/syntax/index',
    'review/weakened/index',
    'review/budget',
  ];
  await build({
    stdin: {
      contents: modules.map((name) => `export * from './server/${name}.ts';`).join('\n'),
      resolveDir: ROOT,
    },
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    external: ['@vscode/tree-sitter-wasm'],
    banner: {
      js: "import { createRequire as load } from 'node:module'; const require = load(import.meta.url);",
    },
    outfile,
  });
  return import(pathToFileURL(outfile));
}

/** Replays the test files that the commit edits or deletes, and says what became of the old tests. */
async function weakenedIn(review, store, commit, parent, changes) {
  const { repository } = store;
  const edited = changes
    .filter(({ side, status }) => status === 'modified' && (side === 'test' || side === 'both'))
    .map((change) => change.path);
  const language = edited.map((file) => review.languageOf(review.LANGUAGES, file)).find(Boolean);
  if (!language) return undefined;
  execFileSync('git', ['checkout', '-q', '-f', commit], { cwd: repository.root });
  const { tests } = await language.replay();
  const files = [];
  for (const file of edited.filter((each) => language.owns(each)))
    if ((await tests.findTests(file, await store.text(await store.files(commit), file))).length > 0)
      files.push(file);
  const command = files.length > 0 ? await tests.commandFor(repository.root, files) : undefined;
  if (!command) return undefined;
  return review.replayCheck(
    { languages: review.LANGUAGES, repository, command, cwd: repository.root, base: parent },
    async (report, trial) => ({
      ...report,
      ...(await review.findWeakenedTests(report, trial, new review.Budget(trial, 600_000))),
    }),
  );
}

async function countErrors(folder, count, mode) {
  const review = await loadReview();
  const store = new review.ObjectStore(await review.openRepository(folder));
  const history = (
    await store.git(['rev-list', '--first-parent', `--max-count=${Number(count) + 1}`, 'HEAD'])
  ).split('\n');
  const totals = { commits: history.length - 1, replayed: {}, errors: 0, warnings: 0 };
  for (const [at, parent] of history.slice(1).entries()) {
    const commit = history[at];
    const { changes } = await review.splitChange(store, parent, commit, {
      languages: review.LANGUAGES,
      config: {},
    });
    const report = mode === '--syntax' ? undefined : await weakenedIn(review, store, commit, parent, changes);
    if (report) totals.replayed[report.verdict] = (totals.replayed[report.verdict] ?? 0) + 1;
    for (const finding of [
      ...(await review.reviewSyntax(store, parent, commit, {}, changes)),
      ...(report?.findings ?? []),
    ]) {
      totals[`${finding.severity}s`] += 1;
      if (finding.severity === 'error')
        console.log(
          `${commit.slice(0, 8)} ${finding.kind} ${finding.file}:${finding.line} ${finding.message}`,
        );
    }
  }
  if (mode !== '--syntax') execFileSync('git', ['checkout', '-q', '-f', history[0]], { cwd: folder });
  console.log(`${path.basename(folder)} at ${history[0].slice(0, 8)}: ${JSON.stringify(totals)}`);
}

function timed(program, args, cwd) {
  const started = performance.now();
  const { stdout } = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return { seconds: (performance.now() - started) / 1000, stdout };
}

function measureCost(folder, base, command) {
  const check = [path.join(ROOT, 'dist/probative.cjs'), 'check', '--base', base, '--json', '--', command];
  const ratios = [];
  // The first round fills the sandbox.
  for (let round = 0; round <= ROUNDS; round += 1) {
    const plain = timed('bash', ['-c', command], folder).seconds;
    const { seconds, stdout } = timed(process.execPath, check, folder);
    const states = JSON.parse(stdout).hunks.map(({ state }) => state);
    console.log(
      `${round === 0 ? 'cold' : 'warm'}: plain ${plain.toFixed(1)} s, check ${seconds.toFixed(1)} s, ${(seconds / plain).toFixed(1)} times; ${states.join(', ')}`,
    );
    if (round > 0) ratios.push(seconds / plain);
  }
  console.log(`Median of the warm rounds: ${median(ratios).toFixed(1)} times`);
}

export async function run([kind, folder, ...rest]) {
  if (kind === 'errors' && rest[0]) await countErrors(path.resolve(folder), ...rest);
  else if (kind === 'cost' && rest[1]) measureCost(path.resolve(folder), ...rest);
  else throw new Error(`Usage: npm run bench -- review ${usage}`);
}
