// Measures the CLI at the usual size and at ten times that, to show that time and memory grow no faster than the job.
import { execSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const usage = '';

const CLI = path.resolve(import.meta.dirname, '../../dist/probative.cjs');
const USUAL = { files: 3000, tests: 5000, checks: 1000 };
// Loaded into the CLI's own process, so that the tests' processes are not counted.
const METER = `process.on('exit', () => { const used = process.resourceUsage();
  require('fs').writeSync(3, JSON.stringify([(used.userCPUTime + used.systemCPUTime) / 1e6, used.maxRSS / 1024])); });`;

function write(root, file, text) {
  fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
  fs.writeFileSync(path.join(root, file), text);
}

function makeProject(root, { files, tests }) {
  for (let at = 0; at < files; at += 1) {
    write(
      root,
      `src/${at % 300}/${at}.js`,
      `const path = require('node:path');\nexports.value = () => path.sep + ${at};\n`,
    );
  }
  write(root, 'half.js', 'exports.half = (n) => n / 2;\n');
  execSync(
    'git init -q && git add -A && git -c user.name=B -c user.email=b@example.invalid commit -qm base',
    { cwd: root },
  );
  write(root, 'half.js', 'exports.half = (n) => n >> 1;\n');
  const header =
    "const test = require('node:test');\nconst assert = require('node:assert');\nconst { half } = require('../half.js');\n";
  for (let file = 0; file < tests / 1000; file += 1) {
    const line = (_, at) =>
      `test('case ${at}', () => assert.equal(half(${2 * at + Number(file + at === 0)}), ${at}));\n`;
    write(root, `test/${file}.test.js`, header + Array.from({ length: 1000 }, line).join(''));
  }
}

/** Repeats the ledger's records under new ids. */
function fillLedger(root, checks) {
  const folder = path.join(root, '.git/probative/ledger');
  const file = path.join(folder, fs.readdirSync(folder)[0]);
  const records = fs.readFileSync(file, 'utf8');
  const [, id] = /"id":"([^"]+)"/.exec(records);
  const own = records
    .split('\n')
    .filter((line) => line.includes(id))
    .join('\n');
  fs.writeFileSync(
    file,
    Array.from({ length: checks }, (_, at) => `${own.replaceAll(id, `old-${at}`)}\n`).join('') + records,
  );
}

function measureAll(scratch, size) {
  const root = fs.mkdtempSync(path.join(scratch, 'project-'));
  write(scratch, 'meter.cjs', METER);
  const measure = (...args) => {
    const env = { ...process.env, XDG_CACHE_HOME: path.join(scratch, 'cache') };
    const { status, output } = spawnSync(
      process.execPath,
      ['-r', path.join(scratch, 'meter.cjs'), CLI, ...args],
      { cwd: root, env, stdio: ['ignore', 'ignore', 'pipe', 'pipe'] },
    );
    if (status !== 0) throw new Error(`probative ${args[0]} exited with ${status}: ${output[2]}`);
    const [seconds, megabytes] = JSON.parse(output[3]);
    return `${seconds.toFixed(2)} s, ${Math.round(megabytes)} MB`;
  };
  makeProject(root, size);
  const replay = () => measure('replay', '--', 'node --test test/*.test.js');
  const figures = { 'replay, cold': replay(), 'replay, warm': replay(), deps: measure('deps', '--offline') };
  fillLedger(root, size.checks);
  return { ...figures, status: measure('status') };
}

export async function run() {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-bench-')));
  try {
    const sizes = [1, 10].map((times) =>
      Object.fromEntries(Object.entries(USUAL).map(([name, count]) => [name, count * times])),
    );
    console.log("CPU time and peak memory of the CLI's own process.");
    console.table(
      Object.fromEntries(
        sizes.map((size) => [
          `${size.files} files, ${size.tests} tests, ${size.checks} checks`,
          measureAll(scratch, size),
        ]),
      ),
    );
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
