import path from 'node:path';
import type { Tree } from '../../../change/tree';
import { foldersAbove } from '../../../platform/paths';
import { manifestOf } from '../formats/package-json';

const SCRIPT = String.raw`\.[cm]?[jt]sx?`;
const TEST_FILE = new RegExp(
  String.raw`(\.(test|spec|test-d|spec-d|e2e|cy|mock|fixtures?)|[_-](test|spec)|(^|/)(tests?|test-[^/]+))${SCRIPT}$`,
);
const RUNNER_FILE = new RegExp(
  String.raw`(^|/)((jest|vitest|mocha|ava|karma|playwright|cypress|nyc)[.-]([\w-]+\.)*(config|setup|workspace|projects|preset|conf)[\w.-]*|\.mocharc[\w.]*|mocha\.opts|\.taprc|\.(c8|nyc)rc[\w.]*|tsconfig\.(test|spec|jest|vitest)\.json|\.env\.test[\w.]*|(setup[_.-]?(tests?|jest|vitest)|test[_.-]?(setup|utils?|helpers?))${SCRIPT})$|\.snap(shot)?$`,
  'i',
);
const TRANSFORM_FILE = /(^|\/)(babel\.config\.\w+|\.babelrc[\w.]*|\.swcrc|[jt]sconfig[\w.-]*\.json)$/;
const RUNNER_CONFIG = /(^|\/)((jest|vitest|vite)\.config\.\w+|\.mocharc[\w.]*|package\.json)$/;
const SETUP_OPTION =
  /\b(setupFiles\w*|globalSetup|globalTeardown|testEnvironment|snapshotSerializers|snapshotResolver|require|file)["']?\s*:\s*(\[[^\]]*\]|(?:\s*-[^\n]+)+|[^\n]+)/g;

/** The runner's configuration that loads this file before the tests. */
async function configNaming(file: string, candidate: Tree): Promise<string | undefined> {
  const folders = new Set(foldersAbove(file).map((folder) => folder || '.'));
  for (const config of configsIn(candidate).filter((each) => folders.has(path.posix.dirname(each)))) {
    const wanted = path.posix.relative(path.posix.dirname(config), file).replace(/\.\w+$/, '');
    const whole = (await candidate.read(config)) ?? '';
    const { jest, mocha } = config.endsWith('package.json')
      ? manifestOf(whole)
      : { jest: undefined, mocha: undefined };
    const text = config.endsWith('package.json') ? JSON.stringify([jest, mocha]) : whole;
    const named = [...text.matchAll(SETUP_OPTION)].flatMap((match) => match[2]?.match(/[\w@<>./-]+/g) ?? []);
    if (named.some((name) => name.replace(/^(<rootDir>|\.)\//, '').replace(/\.[cm]?[jt]sx?$/, '') === wanted))
      return config;
  }
  return undefined;
}

const configs = new WeakMap<Tree, string[]>();

function configsIn(tree: Tree): string[] {
  const found = configs.get(tree) ?? [...tree.files.keys()].filter((file) => RUNNER_CONFIG.test(file));
  configs.set(tree, found);
  return found;
}

export async function testSideReason(
  file: string,
  candidate: Tree,
  isNew: boolean,
): Promise<string | undefined> {
  // `src/test-runner.js` is more likely a module than a test; if it is a test, the runner will say so.
  if (TEST_FILE.test(file) && !/(^|\/)(src|lib)\/(.*\/)?test-[^/.]+\.\w+$/.test(file))
    return 'named like a test';
  if (RUNNER_FILE.test(file)) return "part of a test runner's set-up";
  if (isNew && TRANSFORM_FILE.test(file)) return 'new settings that the tests need in order to load';
  const config = new RegExp(`${SCRIPT}$`).test(file) ? await configNaming(file, candidate) : undefined;
  return config && `loaded for the tests by ${config}`;
}
