import { readFileSync } from 'node:fs';
import { assetPath } from '../../../platform/paths';
import { identifierOf } from '../formats/cargo';

let popular: string[] | undefined;

export function popularCrates(): string[] {
  return (popular ??= readFileSync(assetPath('data', 'rust-popular.txt'), 'utf8').trim().split(/\r?\n/));
}

let spellings: Map<string, string> | undefined;

/** The popular crate that has this name, hyphens and underscores aside. */
export function popularSpelling(name: string): string | undefined {
  spellings ??= new Map(popularCrates().map((crate) => [identifierOf(crate), crate]));
  return spellings.get(identifierOf(name));
}

/** Whether a package may call its library this, as `md-5` has `md5` and `xml-rs` has `xml`. */
export function mayBeLibraryOf(crate: string, library: string): boolean {
  const bare = (name: string): string =>
    name
      .toLowerCase()
      .replace(/[-_]/g, '')
      .replace(/^(rust|lib)|(rs|rust|lib|sys)$/g, '');
  const [whole, part] = [`_${identifierOf(crate).toLowerCase()}_`, `_${library}_`];
  return bare(crate) === bare(library) || (popularSpelling(library) === undefined && whole.includes(part));
}
