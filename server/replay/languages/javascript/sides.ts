import path from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import { foldersAbove } from '../../../platform/paths';
import { descendantsOf, grammarFor, withSyntax } from '../../../syntax/parser';
import type { Tree } from '../language';

const SCRIPT = String.raw`\.[cm]?[jt]sx?`;
const TEST_FILE = new RegExp(
  String.raw`(\.(test|spec|test-d|spec-d|e2e|cy|mock|fixtures?)|[_-](test|spec)|(^|/)(tests?|test-[^/]+))${SCRIPT}$`,
);
const RUNNER_FILE = new RegExp(
  String.raw`(^|/)((jest|vitest|mocha|ava|karma|playwright|cypress|nyc)[.-]([\w-]+\.)*(config|setup|workspace|projects|preset|conf)[\w.-]*|\.mocharc[\w.]*|mocha\.opts|\.(c8|nyc)rc[\w.]*|tsconfig\.(test|spec|jest|vitest)\.json|\.env\.test[\w.]*|(setup[_.-]?(tests?|jest|vitest)|test[_.-]?(setup|utils?|helpers?))${SCRIPT})$|\.snap(shot)?$`,
  'i',
);
const TRANSFORM_FILE = /(^|\/)(babel\.config\.\w+|\.babelrc[\w.]*|\.swcrc|[jt]sconfig[\w.-]*\.json)$/;
const RUNNER_CONFIG = /(^|\/)((jest|vitest|vite)\.config\.\w+|\.mocharc[\w.]*|package\.json)$/;
const SETUP_OPTION =
  /\b(setupFiles\w*|globalSetup|globalTeardown|testEnvironment|snapshotSerializers|snapshotResolver|require|file)["']?\s*:\s*(\[[^\]]*\]|(?:\s*-[^\n]+)+|[^\n]+)/g;
const VITE_CONFIG = /(^|\/)vite\.config\.[cm]?[jt]s$/;
const TEST_KEYS = [
  'devDependencies',
  'jest',
  'mocha',
  'vitest',
  'ava',
  'tap',
  'nyc',
  'c8',
  'babel',
  'scripts',
];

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

export const mayHoldBothSides = (file: string): boolean =>
  path.posix.basename(file) === 'package.json' || VITE_CONFIG.test(file);

export function manifestOf(text: string | undefined): Record<string, unknown> {
  const manifest: unknown = parse(text ?? '');
  return typeof manifest === 'object' && manifest !== null ? (manifest as Record<string, unknown>) : {};
}

const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Every script travels, since any may be the check; a build script that the base has already stays, as it may be the fix. */
function testScripts(before: unknown, after: unknown): unknown {
  const builds = Object.entries(before ?? {}).filter(([name]) =>
    /^(pre|post)?(build|compile|generate)/.test(name),
  );
  return after === undefined ? before : { ...(after as object), ...Object.fromEntries(builds) };
}

function mergeManifest(base: string, candidate: string): string {
  const [before, after] = [manifestOf(base), manifestOf(candidate)];
  let merged = base;
  for (const key of TEST_KEYS) {
    const value = key === 'scripts' ? testScripts(before[key], after[key]) : after[key];
    if (!sameJson(before[key], value)) merged = applyEdits(merged, modify(merged, [key], value, {}));
  }
  const result = manifestOf(merged);
  const isWhole = Object.keys({ ...result, ...after }).every((key) => sameJson(result[key], after[key]));
  return isWhole ? candidate : merged;
}

function testOptionIn(file: string, text: string): Promise<{ start: number; end: number } | undefined> {
  return withSyntax(grammarFor(file) ?? 'javascript', text, (root) => {
    const option = descendantsOf(root, 'pair').find(
      (pair) =>
        pair.childForFieldName('key')?.text === 'test' && pair.childForFieldName('value')?.type === 'object',
    );
    return option && { start: option.startIndex, end: option.endIndex };
  });
}

export async function mergeTestSide(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): Promise<string | undefined> {
  if (candidate === undefined) return base;
  // A new manifest makes its folder a package, and the tests in it can't run without that.
  if (!VITE_CONFIG.test(file)) return base === undefined ? candidate : mergeManifest(base, candidate);
  const after = await testOptionIn(file, candidate);
  const before = base === undefined ? undefined : await testOptionIn(file, base);
  if (!after) return base;
  return base !== undefined && before
    ? base.slice(0, before.start) + candidate.slice(after.start, after.end) + base.slice(before.end)
    : candidate;
}
