// Loaded through NODE_OPTIONS into every Node.js process of a run. It finds the runners among them and makes each report.
import fs from 'fs';
import path from 'path';
import { isMainThread } from 'worker_threads';
import { withoutFlags } from '../../../../shell/flags';
import { probeAva } from './shared/ava';
import { namePattern, readSelection, SCRATCH_VARIABLE } from './shared/events';
import { probeJest } from './shared/jest';
import { probeLeaks } from './shared/leaks';
import { probeMocha } from './shared/mocha';
import { probeNodeTest, probeNodeTestParent } from './shared/node-test';
import { probeTapFile, probeTapRun } from './shared/tap';

/** Set by a process that runs tests. A runner below it was started by a test, and is none of ours. */
const INSIDE_TESTS = 'PROBATIVE_INSIDE_TESTS';
const markInside = (): void => void (process.env[INSIDE_TESTS] = '1');

function mainFile(): string {
  try {
    return fs.realpathSync(process.argv[1] ?? '').replace(/\\/g, '/');
  } catch {
    return '';
  }
}

function probeVitest(folder: string): void {
  markInside();
  process.env.PROBATIVE_EVENTS = folder;
  const [node = '', main = '', ...given] = process.argv;
  const args = withoutFlags(
    given,
    /^(-u|--update|-w|--watch|--ui|--open|--coverage(\.enabled)?)$/,
    /^--bail$/,
  );
  const own = ['--run', `--reporter=${path.join(__dirname, 'vitest-reporter.cjs')}`];
  if (!args.some((arg) => arg.startsWith('--reporter'))) own.push('--reporter=default');
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  process.argv = [
    node,
    main,
    ...args.slice(0, end),
    ...own.filter((flag) => !args.includes(flag)),
    ...args.slice(end),
  ];
}

function probePlaywright(folder: string): void {
  markInside();
  Object.assign(process.env, {
    PROBATIVE_EVENTS: folder,
    PW_TEST_REPORTER: path.join(__dirname, 'playwright-reporter.cjs'),
    PLAYWRIGHT_HTML_OPEN: 'never',
  });
  const selection = readSelection(folder);
  const args = withoutFlags(
    process.argv.slice(3),
    /^(-u|--update-snapshots|--ui|--debug|-x|--last-failed)$/,
    selection ? /^(--max-failures|-g|--grep)$/ : /^--max-failures$/,
  );
  // It matches a test's project, file, titles and tags as one text.
  const grep = selection ? [`--grep=${namePattern(selection).replace(/^\^\\s\*|\\s\*\$$/g, '')}`] : [];
  process.argv.splice(3, Infinity, '--max-failures=0', ...grep, ...args);
}

/** `tsc` has this flag since TypeScript 5.6. */
function skipTypeCheck(main: string): void {
  const manifest = fs.readFileSync(path.join(main, '../../package.json'), 'utf8');
  const [major = 0, minor = 0] = (JSON.parse(manifest) as { version: string }).version.split('.').map(Number);
  if (major > 5 || (major === 5 && minor >= 6)) process.argv.push('--noCheck');
}

function probeRunners(scratch: string): void {
  const folderOf = (runner: string): string | undefined =>
    [path.join(scratch, runner)].find((folder) => fs.existsSync(folder));
  const [vitest, jest, mocha, nodeTest] = ['vitest', 'jest', 'mocha', 'node-test'].map(folderOf);
  const [ava, tap, playwright] = ['ava', 'tap', 'playwright'].map(folderOf);
  const main = mainFile();
  if (process.env.PROBATIVE_SKIPS_TYPES && main.endsWith('/typescript/bin/tsc')) return skipTypeCheck(main);
  if (ava && /\/ava\/(entrypoints\/)?cli\.m?js$/.test(main)) {
    markInside();
    return probeAva(ava);
  }
  if (playwright && /\/(@playwright\/test|playwright)\/cli\.js$/.test(main) && process.argv[2] === 'test')
    return probePlaywright(playwright);
  if (tap && /\/tap\/(bin|dist\/esm)\/run\.m?js$/.test(main)) return probeTapRun(tap);
  if (tap && process.env.TAP_CHILD_ID !== undefined) {
    markInside();
    return probeTapFile(tap, path.normalize(main));
  }
  if (/\/vitest\/(vitest\.mjs|dist\/cli(-wrapper)?\.m?js)$/.test(main))
    return vitest ? probeVitest(vitest) : undefined;
  if (/\/jest(-cli)?\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/.test(main))
    return jest ? probeJest(jest, main, markInside) : undefined;
  if (/\/(npm|npx)-cli\.js$|\/(pnpm|yarn|corepack)[^/]*\.[cm]?js$/.test(main)) return;

  const isTestFile = process.env.NODE_TEST_CONTEXT !== undefined;
  const isTestParent =
    !isTestFile &&
    process.execArgv.includes('--test') &&
    !process.execArgv.some((arg) => /isolation=none/.test(arg));
  if (isTestFile) markInside();
  if (nodeTest && isTestParent) probeNodeTestParent(nodeTest);
  else if (nodeTest) probeNodeTest(nodeTest, isTestFile, markInside);
  if (mocha && !isTestFile) probeMocha(mocha, markInside);
}

const scratch = process.env[SCRATCH_VARIABLE];
const projectRoot = process.env.PROBATIVE_PROJECT;
if (scratch && projectRoot) {
  probeLeaks(projectRoot, path.join(scratch, 'node-leaks'));
  if (isMainThread && !process.env[INSIDE_TESTS]) probeRunners(scratch);
}
