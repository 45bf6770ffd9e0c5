// Measures the search for witnesses on a real repository. It checks out old commits, so give it a clone of its own.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

// In COMMAND, {dir} and {stem} stand for the folder and the name of the changed source file.
export const usage = 'fixes|refactors|mutants FOLDER TIP COUNT COMMAND';

const CLI = process.env.PROBATIVE ?? path.resolve(import.meta.dirname, '../../dist/probative.cjs');
const TEST_FILE = /(^|\/)(tests?\b|test_)|[._](test|spec)\./;
const SOURCE_FILE = /\.([cm]?[jt]s|py|go|rs)$/;
const SUBJECTS = {
  fixes: /\bfix/i,
  refactors: /refactor|simplif|^perf|clean ?up|^tidy/i,
  mutants: /./,
};
const OPERATION = /^\+\s+(if|elif|return|\} else if) .* (<=?|>=?|&&|\|\||and|or|[-+]) /m;
const LONGEST_CHANGE = { fixes: 60, refactors: 60, mutants: 200 };

export function run([kind, folder, tip, count, template]) {
  if (!template || !SUBJECTS[kind]) throw new Error(`Usage: npm run bench -- witness ${usage}`);
  const git = (...args) => execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).trim();
  let command;
  const passes = () => spawnSync('bash', ['-c', command], { cwd: folder, timeout: 120_000 }).status === 0;

  /** Whether the offered test passes with the fix and fails without it, by plain runs. */
  function holds({ file, insertions }, commit, sources) {
    const lines = fs.readFileSync(path.join(folder, file), 'utf8').split(/(?<=\n)/);
    for (const { line, text } of insertions.toReversed()) lines.splice(line - 1, 0, text);
    fs.writeFileSync(path.join(folder, file), lines.join(''));
    const onFix = passes();
    git('checkout', `${commit}^`, '--', ...sources);
    return onFix && !passes();
  }

  let left = Number(count);
  for (const entry of git(
    'log',
    '--no-merges',
    '--min-parents=1',
    '--numstat',
    '--format=%x00%h %s',
    tip,
  ).split('\0')) {
    const [subject, ...rows] = entry.trim().split(/\n+/);
    const changes = rows
      .map((row) => row.split('\t'))
      .filter(([, , file]) => SOURCE_FILE.test(file) && !/\.d\.ts$|test-d/.test(file));
    const tests = changes.map(([, , file]) => file).filter((file) => TEST_FILE.test(file));
    const sources = changes.filter(([, , file]) => !tests.includes(file));
    const size = sources.reduce((sum, [added, removed]) => sum + Number(added) + Number(removed), 0);
    const isFit =
      sources.length === 1 && size <= LONGEST_CHANGE[kind] && tests.length > 0 === (kind !== 'refactors');
    if (left === 0 || !isFit || !SUBJECTS[kind].test(subject.replace(/^\w+ /, ''))) continue;

    const [commit] = subject.split(' ');
    const { dir, name } = path.posix.parse(sources[0][2]);
    command = template.replaceAll('{dir}', dir).replaceAll('{stem}', name);
    // Only a commit that adds a comparison, a condition or a sum can have a mutant.
    if (kind === 'mutants' && !OPERATION.test(git('show', '--format=', commit, '--', sources[0][2])))
      continue;
    git('checkout', '-q', '-f', '--detach', commit);
    if (kind === 'fixes') git('restore', '--source', `${commit}^`, '--staged', '--worktree', '--', ...tests);
    // A fix that moved an old expectation fails the old tests, and an old commit may not run here.
    if (!passes()) continue;
    const flags = [
      '--offline',
      '--json',
      '--base',
      `${commit}^`,
      ...(kind === 'refactors' ? ['--refactor'] : []),
      ...(process.env.SEARCH ? ['--search'] : []),
    ];
    const { stdout } = spawnSync(process.execPath, [CLI, 'check', ...flags, '--', command], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    const { verdict, findings = [], hunks = [], search, summary } = JSON.parse(stdout || '{}');
    if (hunks.length === 0 || (kind === 'mutants') === (verdict === 'guard')) continue;
    left -= 1;
    const found = findings.filter((each) => /untested-behaviour|surviving-mutant/.test(each.kind));
    const offer = kind === 'fixes' && found.find(({ test }) => test)?.test;
    const isOfferTrue = offer ? holds(offer, commit, [sources[0][2]]) : undefined;
    const messages = found.map(
      ({ file, line, message, severity }) => `${severity} ${file}:${line} ${message}`,
    );
    console.log(JSON.stringify({ subject, messages, isOfferTrue, search, summary }));
  }
}
