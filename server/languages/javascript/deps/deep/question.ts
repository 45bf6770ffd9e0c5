import type { Range } from '../../../../formats/positions';

/** What the compiler's thread is asked. All paths are absolute. */
export interface TypeQuestion {
  /** The main file of the TypeScript package to use. */
  compiler: string;
  /** The tsconfig whose settings apply. */
  config?: string;
  files: { file: string; text: string; lines: Range[] }[];
  /** The project's other sources, which may add to a type or import a package that does. */
  others: string[];
}

/** A name that TypeScript's checker reports as missing. */
export interface UndeclaredName extends Range {
  /** The index in the question's `files`. */
  source: number;
  name: string;
  /** An option is a key of an object literal, or an attribute of a JSX element. */
  role: 'export' | 'member' | 'option';
  /** The module's specifier, the type's name or the function's name. */
  owner: string;
  /** The owner is a whole module, so another module may have the name. */
  isOfModule: boolean;
  /** The file that declares the owner. */
  declaration: string;
  known: string[];
  /** Whether this use throws if the name is absent at run time. A plain read only gives `undefined`. */
  wouldThrow: boolean;
}

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);
export const isInstalled = (file: string): boolean => file.includes('/node_modules/');
