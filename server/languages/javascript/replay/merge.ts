import { applyEdits, modify } from 'jsonc-parser';
import { manifestOf } from '../formats/package-json';
import { childrenOf, descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { grammarFor } from '../grammar';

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
const IN_SOURCE_TESTS = 'import.meta.vitest';

export const mayHoldBothSides = (file: string): boolean => /(^|\/)package\.json$|\.[cm]?[jt]sx?$/.test(file);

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

async function mergeViteConfig(
  file: string,
  base: string | undefined,
  candidate: string,
): Promise<string | undefined> {
  const after = await testOptionIn(file, candidate);
  const before = base === undefined ? undefined : await testOptionIn(file, base);
  if (!after) return base;
  if (base === undefined || !before) return candidate;
  return base.slice(0, before.start) + candidate.slice(after.start, after.end) + base.slice(before.end);
}

/** A source file as its `if (import.meta.vitest)` blocks and the rest. */
function apartFromTests(file: string, text: string): Promise<{ tests: string; rest: string }> {
  return withSyntax(grammarFor(file) ?? 'javascript', text, (root) => {
    const isTests = (node: SyntaxNode): boolean =>
      node.childForFieldName('condition')?.text.includes(IN_SOURCE_TESTS) === true;
    const blocks = childrenOf(root)
      .filter(isTests)
      .map((node) => node.text);
    return {
      tests: blocks.join('\n'),
      rest: blocks.reduce((rest, block) => rest.replace(block, ''), text).trim(),
    };
  });
}

async function mergeInSourceTests(file: string, base: string, candidate: string): Promise<string> {
  const [before, after] = [await apartFromTests(file, base), await apartFromTests(file, candidate)];
  if (before.tests === after.tests) return base;
  return before.rest === after.rest ? candidate : `${before.rest}\n${after.tests}\n`;
}

export async function mergeTestSide(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): Promise<string | undefined> {
  if (candidate === undefined) return base;
  // A new manifest makes its folder a package, and the tests in it can't run without that.
  if (file.endsWith('package.json')) return base === undefined ? candidate : mergeManifest(base, candidate);
  if (VITE_CONFIG.test(file)) return mergeViteConfig(file, base, candidate);
  return [base, candidate].some((text) => text?.includes(IN_SOURCE_TESTS))
    ? mergeInSourceTests(file, base ?? '', candidate)
    : base;
}
