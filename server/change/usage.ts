// Reads, from a line of source code, whether it refers to a file.
import path from 'node:path';
import { escapeRegExp } from '../platform/text';
import { ASSET } from './files';
import { isProse } from './sides';

/** A line of a source file. */
export interface Mention {
  file: string;
  text: string;
}

const QUOTE = '["\'`]';
/** Part of a path in a string. With a blank or a colon, the string is a sentence or a URL. */
const PATH = '[^\\s"\'`:]*';
const IMPORT = /^\s*(import|from)\s|^\s*\/\/go:embed\s/;

/** The words to search the code for: the file's name, with and without its ending, and its nearest and top folders. */
export function wordsFor(file: string): string[] {
  const { dir, base, name } = path.posix.parse(file);
  const folders = dir.split('/');
  return [...new Set([base, name, folders[0] ?? '', folders.at(-1) ?? ''])].filter(Boolean);
}

/** Comments, the README as a Rust crate's documentation, and a bundler's import of an asset put nothing under test. */
function isIdle({ text }: Mention, file: string): boolean {
  if (/^\s*(\/\/(?!go:embed)|\/?\*|# )|\bdoc *= *include_str/.test(text)) return true;
  return ASSET.test(file) && /^\s*import\s|\brequire\(/.test(text);
}

/** Whether the line imports this very file, or spells out its folder and name. */
export function usesFile(mention: Mention, file: string): boolean {
  const { dir, base, name } = path.posix.parse(file);
  const [folder, whole, stem] = [path.posix.basename(dir), base, name].map(escapeRegExp);
  const isBeside = path.posix.dirname(mention.file) === path.posix.dirname(file);
  const module = /^(index|__init__|mod)$/.test(name)
    ? `[/. ]${folder}(['" ]|$)`
    : `\\b${folder}([/.]| import .*\\b)${stem}(?![\\w/-])`;
  // Many programs write a README.md of their own, so that name alone does not point to the project's.
  const patterns = dir
    ? [
        `${QUOTE}(${PATH}/)?${folder}["'\`/, +]+${whole}${QUOTE}`,
        ...(isProse(file) ? [] : [`\\b(import|from|require|include)(?=[ (]).*${module}`]),
        ...(isBeside ? [`${QUOTE}\\.?/(${stem}|${whole})${QUOTE}`] : []),
      ]
    : isProse(file)
      ? []
      : [`${QUOTE}(${PATH}/)?${whole}${QUOTE}`, `${QUOTE}(\\.\\.?/)+${stem}${QUOTE}`];
  return !isIdle(mention, file) && patterns.some((pattern) => new RegExp(pattern).test(mention.text));
}

/** Whether the line has a path or an import with one of these words, from which the file's path might be put together. */
export function mayUseFile(mention: Mention, file: string, words = wordsFor(file)): boolean {
  const word = `(${words.map(escapeRegExp).join('|')})`;
  const inString = `${QUOTE}(${PATH}/)?${word}(/${PATH})?${QUOTE}`;
  const inImport = `[\\s.]${word}(?![\\w-])`;
  const { text } = mention;
  const isNamed = new RegExp(inString).test(text) || (IMPORT.test(text) && new RegExp(inImport).test(text));
  return isNamed && !isIdle(mention, file);
}
