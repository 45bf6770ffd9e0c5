import path from 'node:path';
import type { Tree } from '../../../change/tree';
import { foldersAbove } from '../../../platform/paths';
import { outlineOf, type Body, type Item } from './items';

/** The folder of the package that holds a file. */
export function packageOf(file: string, has: (file: string) => boolean): string | undefined {
  return foldersAbove(file).find((folder) => has(path.posix.join(folder, 'Cargo.toml')));
}

export interface ModuleDeclaration {
  /** The file with the `mod name;`. */
  file: string;
  isTest: boolean;
}

/** The `mod name;` items of a file, each with the places, from `folder`, where its source may lie. */
function declared(body: Body, folder: string, own: string): { places: string[]; isTest: boolean }[] {
  return body.items
    .filter(({ type }) => type === 'mod_item')
    .flatMap(({ name, attributes, body: inner, isTest }: Item) => {
      const inside = path.posix.join(folder, name);
      if (inner)
        return declared(inner, inside, inside).map((each) => ({ ...each, isTest: isTest || each.isTest }));
      const named = /#\[path\s*=\s*"([^"]+)"/.exec(attributes.join(''))?.[1];
      return { places: named ? [path.posix.join(own, named)] : [`${inside}.rs`, `${inside}/mod.rs`], isTest };
    });
}

/** The files that could declare this one as a module, nearest first. */
function possibleParents(file: string, { files }: Tree): string[] {
  const parents = foldersAbove(file).flatMap((folder) => [
    ...['mod.rs', 'lib.rs', 'main.rs'].map((name) => path.posix.join(folder, name)),
    `${folder}.rs`,
  ]);
  // `parser.rs` may name `parser_tests.rs` in a path attribute.
  return [file.replace(/_tests?\.rs$/, '.rs'), ...parents].filter((each) => each !== file && files.has(each));
}

/** The declarations that lead from a file up to the root of its crate. */
export async function declarationsOf(file: string, tree: Tree, seen = [file]): Promise<ModuleDeclaration[]> {
  const stem = /([^/]+?)(?:\/mod)?\.rs$/.exec(file)?.[1] ?? '';
  for (const parent of possibleParents(file, tree).filter((each) => !seen.includes(each))) {
    const text = (await tree.read(parent)) ?? '';
    if (!text.includes(stem)) continue;
    const own = path.posix.dirname(parent);
    const folder = /(^|\/)(mod|lib|main)\.rs$/.test(parent) ? own : parent.slice(0, -'.rs'.length);
    const found = declared(await outlineOf(text), folder, own).filter(({ places }) => places.includes(file));
    if (found.length === 0) continue;
    const above = await declarationsOf(parent, tree, [...seen, parent]);
    return [{ file: parent, isTest: found.every(({ isTest }) => isTest) }, ...above];
  }
  return [];
}
