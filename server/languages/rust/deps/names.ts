import { lazyTable } from '../../../deps/table';
import { identifierOf } from '../formats/cargo';

export const popularCrates = lazyTable('rust-popular.txt', (ranked: string[]) => ({
  ranked,
  byIdentifier: new Map(ranked.map((crate) => [identifierOf(crate), crate])),
}));

/** The popular crate that has this name, hyphens and underscores aside. */
export function popularSpelling(name: string): string | undefined {
  return popularCrates().byIdentifier.get(identifierOf(name));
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
