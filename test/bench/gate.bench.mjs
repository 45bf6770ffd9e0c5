// Times the gate on some commits of a repository, beside its plain suite and a mutation tester on the same changed code.
// It checks the commits out, so give it a clone of its own, with the project's packages and the tester installed.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { median } from './support.mjs';

export const usage = 'CLONE "TEST COMMAND" COMMIT... [--stryker "COMMAND" | --mutmut "COMMAND"]';

const CLI = process.env.PROBATIVE ?? path.resolve(import.meta.dirname, '../../dist/probative.cjs');
const OPTIONS = { stryker: { type: 'string' }, mutmut: { type: 'string' } };

/** Seconds on the clock, and seconds of CPU in the line's own processes. */
function timed(line, cwd, env = {}) {
  const script = `TIMEFORMAT='%R %U %S'; { time { ${line}; } 2>/dev/null; } 2>&3`;
  const { stdout, output } = spawnSync('bash', ['-c', script], {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
  });
  const [seconds, user, system] = output[3].trim().split(' ').map(Number);
  return { seconds, cpu: user + system, stdout };
}

/** Each tester returns its time, and the mutants that it tried as `{ hunk, isKilled }`. */
const TESTERS = {
  stryker(command, root, hunks) {
    const ranges = hunks.map(({ file, line, endLine }) => `${file}:${line}-${endLine}`);
    const report = path.join(root, 'reports/mutation/mutation.json');
    fs.rmSync(report, { force: true });
    const { seconds } = timed(`${command} --reporters json --mutate '${ranges.join()}'`, root);
    const { files } = JSON.parse(fs.readFileSync(report, 'utf8'));
    const mutants = hunks.flatMap((hunk) =>
      (files[hunk.file]?.mutants ?? [])
        .filter(({ location: { start } }) => hunk.line <= start.line && start.line <= hunk.endLine)
        .map(({ status }) => ({ hunk, isKilled: status === 'Killed' || status === 'Timeout' })),
    );
    return { seconds, mutants };
  },
  // mutmut selects whole functions, by their mangled names.
  mutmut(command, root, hunks) {
    const nameOf = ({ file, name }) => {
      const mangled = name.includes('.') ? `xǁ${name.replace('.', 'ǁ')}` : `x_${name}`;
      return `${path.basename(file, '.py')}.${mangled}__mutmut_`;
    };
    fs.rmSync(path.join(root, 'mutants'), { recursive: true, force: true });
    const patterns = [...new Set(hunks.map((hunk) => `'*${nameOf(hunk)}*'`))];
    const { seconds } = timed(`${command} run ${patterns.join(' ')}`, root);
    const results = timed(`${command} results --all true`, root).stdout.split('\n');
    const mutants = hunks.flatMap((hunk) =>
      results
        .filter((line) => line.includes(nameOf(hunk)) && !line.endsWith('not checked'))
        .map((line) => ({ hunk, isKilled: /: (killed|timeout)$/.test(line) })),
    );
    return { seconds, mutants };
  },
};

/** Compares the functions in which the tester killed no mutant with those that the gate does not call checked. */
function compare({ seconds, mutants }, { parts }) {
  const idOf = ({ file, name }) => `${file} ${name}`;
  const killed = new Set(mutants.filter(({ isKilled }) => isKilled).map(({ hunk }) => idOf(hunk)));
  const unkilled = [...new Set(mutants.map(({ hunk }) => idOf(hunk)))].filter((id) => !killed.has(id));
  const named = unkilled.filter((id) => parts.some((part) => idOf(part) === id && part.state !== 'checked'));
  return mutants.length > 0 && { tester: seconds, 'no kill': unkilled.length, named: named.length };
}

function measure(root, suite, commit, testers) {
  execFileSync('git', ['checkout', '-q', '-f', commit], { cwd: root });
  // The first run fills the caches that a developer would have.
  timed(suite, root);
  const plain = timed(suite, root);
  // A new variable keeps the gate from using a stored run.
  const gate = timed(`node "${CLI}" check --offline --json --base HEAD~1`, root, { BENCH_AT: Date.now() });
  const report = JSON.parse(gate.stdout);
  const { examination, parts } = report;
  const hunks = (report.hunks ?? []).filter(({ name }) => name);
  const [[tester, command] = []] = Object.entries(testers);
  return {
    commit,
    outcome: report.outcome,
    'suite CPU': plain.cpu,
    'gate CPU': gate.cpu,
    times: gate.cpu / plain.cpu,
    gate: gate.seconds,
    examination: (examination?.spent ?? 0) / 1000,
    parts: parts.length,
    unexamined: parts.filter(({ state }) => state === 'not-examined').length,
    ...(tester && hunks.length > 0 && compare(TESTERS[tester](command, root, hunks), report)),
  };
}

export function run(args) {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [clone, suite, ...commits] = positionals;
  if (commits.length === 0) throw new Error(`Usage: npm run bench -- gate ${usage}`);
  const rows = commits.map((commit) => measure(path.resolve(clone), suite, commit, values));
  const rounded = (value) => (typeof value === 'number' ? Number(value.toFixed(1)) : value);
  console.table(rows.map((row) => Object.fromEntries(Object.entries(row).map(([k, v]) => [k, rounded(v)]))));
  console.log(
    `The gate takes ${median(rows.map(({ times }) => times)).toFixed(1)} times the suite's CPU at the median.`,
  );
}
