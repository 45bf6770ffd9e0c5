import path from 'node:path';
import { testFolderOf } from '../../../change/sides';
import type { Tree } from '../../../change/tree';
import { foldersAbove } from '../../../platform/paths';
import { outlineOf } from './items';
import { mergeLockfile, mergeManifest, TEST_CRATE } from './manifest';
import { mergeSource } from './merge';
import { declarationsOf, packageOf } from './modules';

export const mayHoldBothSides = (file: string): boolean => /\.rs$|(^|\/)Cargo\.(toml|lock)$/.test(file);

/** A README that a crate includes as its documentation holds doctests. */
async function isRunAsDoctests(file: string, tree: Tree): Promise<boolean> {
  const roots = [...tree.files.keys()].filter((each) => /(^|\/)src\/lib\.rs$/.test(each));
  const folder = foldersAbove(file).find((each) => tree.files.has(path.posix.join(each, 'Cargo.toml')));
  for (const root of roots.filter((each) => folder !== undefined && each.startsWith(folder)).slice(0, 50)) {
    const included =
      (await tree.read(root))?.matchAll(/\bdoc\s*=\s*include_str!\("([^"]+)"|\bdoctest!\("([^"]+)"/g) ?? [];
    for (const [, first, second] of included)
      if (path.posix.join(path.posix.dirname(root), first ?? second ?? '') === file) return true;
  }
  return false;
}

async function isTestModule(file: string, tree: Tree): Promise<boolean> {
  const text = (await tree.read(file)) ?? '';
  if (text.includes('#![cfg(') && (await outlineOf(text)).isTest) return true;
  return (await declarationsOf(file, tree)).some(({ isTest }) => isTest);
}

export async function testSideReason(
  file: string,
  candidate: Tree,
  _isNew: boolean,
  earlier: Tree,
): Promise<string | false | undefined> {
  const tree = candidate.files.has(file) ? candidate : earlier;
  const folder = packageOf(file, (each) => tree.files.has(each));
  if (folder === undefined) return undefined;
  const inside = folder ? file.slice(folder.length + 1) : file;
  const manifest = path.posix.join(folder, 'Cargo.toml');
  const isNewCrate = !earlier.files.has(manifest);

  if (testFolderOf(manifest)?.certain || /(^|\/)tests\//.test(manifest)) return 'in a crate of tests';
  const isHelper = TEST_CRATE.test(path.posix.basename(folder));
  if (isHelper && (isNewCrate || /^publish\s*=\s*false/m.test((await tree.read(manifest)) ?? '')))
    return 'in a crate for tests';
  // Its folder without its manifest would break a workspace that lists members by a pattern.
  if (isNewCrate) return /\.rs$|^tests\//.test(inside) ? false : undefined;
  if (/^(tests|proptest-regressions)\//.test(inside)) return "among a crate's integration tests";
  if (file.endsWith('.md'))
    return (await isRunAsDoctests(file, tree)) ? 'its examples run as doctests' : undefined;
  if (!file.endsWith('.rs')) return undefined;
  if (await isTestModule(file, tree)) return 'a module that is built for tests alone';
  // Under src/, a module named `mock` or `testing` is part of the crate unless its declaration says otherwise.
  return inside.startsWith('src/') && !inside.includes('/tests/') ? false : undefined;
}

/** Whether all of a file is test code. */
export async function isTestFile(file: string, tree: Tree): Promise<boolean> {
  const reason = await testSideReason(file, tree, false, tree);
  return reason === undefined ? testFolderOf(file) !== undefined : reason !== false;
}

export async function mergeTestSide(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): Promise<string | undefined> {
  if (file.endsWith('Cargo.lock') && candidate !== undefined) return mergeLockfile(base ?? '', candidate);
  if (base === undefined || candidate === undefined) return base;
  return file.endsWith('.rs') ? mergeSource(base, candidate) : mergeManifest(base, candidate);
}
