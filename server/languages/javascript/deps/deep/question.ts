import type { Range } from '../../../../formats/positions';

/** What the compiler's thread is asked. All paths are absolute. */
export interface TypeQuestion {
  /** The main file of the TypeScript package to use. */
  compiler: string;
  /** The tsconfig whose aliases apply. */
  config?: string;
  files: { file: string; text: string; lines: Range[] }[];
}

/** A name that an installed package's declarations don't have. Its code may still supply it. */
export interface UndeclaredName extends Range {
  /** The index in the question's `files`. */
  source: number;
  name: string;
  /** An option is a key of an object literal that is passed to the package. */
  role: 'export' | 'member' | 'option';
  /** The module's specifier, the type's name or the function's name. */
  owner: string;
  /** The owner is a module, and no object that other code made. */
  isModule: boolean;
  /** The files that declare the owner and its base types, its own first. */
  declarations: string[];
  known: string[];
  /** For an export: those of `known` that exist at run time. */
  values?: string[];
}
