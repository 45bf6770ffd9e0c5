import { testFolderOf } from '../../../change/sides';
import type { Tree } from '../../../change/tree';
import { vendoredModules } from '../formats/module-lists';
import { isTestModule, mergeGoMod, mergeGoSum, mergeVendorList } from './modules';

const MODULE_FILE = /(^|\/)(go\.(mod|sum|work\.sum)|vendor\/modules\.txt)$/;

/** Vendored code travels when the base has no other version of it. */
async function vendorReason(
  folder: string,
  inside: string,
  isNew: boolean,
  trees: Tree[],
): Promise<string | false> {
  const lists = await Promise.all(trees.map((tree) => tree.read(`${folder}modules.txt`)));
  const [after, before] = lists.map(vendoredModules);
  const module = [...(after?.keys() ?? [])].findLast((name) => inside.startsWith(`${name}/`));
  if (module === undefined) return false;
  if (isTestModule(module)) return 'a vendored test library';
  const [now, earlier] = [after, before].map((list) => list?.get(module)?.split('\n')[0]);
  return isNew && (earlier ?? now) === now && 'a newly vendored package';
}

async function sourceReason(file: string, tree: Tree): Promise<string | false | undefined> {
  if (file.endsWith('_test.go')) return 'named like a test';
  const folder = testFolderOf(file);
  if (folder?.certain) return undefined;
  // In Go a folder is a package, and one that has tests of its own is what is being tested.
  const isTested =
    tree.files.has(file.replace(/\.go$/, '_test.go')) && !/^(tests?|e2e)$/.test(folder?.name ?? '');
  if (isTested || /^(specs?|snapshots)$/.test(folder?.name ?? '')) return false;
  const isHelper =
    /(^|\/)internal\/.*test|(^|\/)test_?(util|helper)\w*\.go$/.test(file) &&
    (await tree.read(file))?.includes('"testing"');
  return isHelper ? 'a helper for tests' : undefined;
}

export async function testSideReason(
  file: string,
  candidate: Tree,
  isNew: boolean,
  earlier: Tree,
): Promise<string | false | undefined> {
  const [, vendor, inside = ''] = /^((?:.*?\/)?vendor\/)(.+)/.exec(file) ?? [];
  if (vendor && !MODULE_FILE.test(file) && candidate.files.has(`${vendor}modules.txt`))
    return vendorReason(vendor, inside, isNew, [candidate, earlier]);
  if (file.endsWith('.golden')) return 'the expected output of a test';
  return file.endsWith('.go') ? sourceReason(file, candidate) : undefined;
}

export async function isTestCode(file: string, tree: Tree): Promise<boolean> {
  const reason = await sourceReason(file, tree);
  return reason === undefined ? testFolderOf(file) !== undefined : reason !== false;
}

export const mayHoldBothSides = (file: string): boolean => MODULE_FILE.test(file);

export function mergeTestSide(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): string | undefined {
  if (candidate === undefined) return base;
  if (file.endsWith('.sum')) return mergeGoSum(base ?? '', candidate);
  if (base === undefined) return candidate;
  return file.endsWith('go.mod') ? mergeGoMod(base, candidate) : mergeVendorList(base, candidate);
}
