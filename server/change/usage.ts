// Reads, from a line of source code, whether it refers to a file.
import path from 'node:path';
import { escapeRegExp } from '../platform/text';
import type { Line } from '../project/name-index';
import { ASSET } from './files';
import { DOCUMENT, isProse } from './sides';

/** A line of a source file. */
export type Mention = Line;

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

/** Matches a line that imports this very file, or spells out its folder and name. */
function usePatterns(file: string, isBeside: boolean): string[] {
  const { dir, base, name } = path.posix.parse(file);
  const [folder, whole, stem] = [path.posix.basename(dir), base, name].map(escapeRegExp);
  // Many programs write a README.md of their own, so that name alone does not point to the project's.
  if (!dir)
    return isProse(file) ? [] : [`${QUOTE}(${PATH}/)?${whole}${QUOTE}`, `${QUOTE}(\\.\\.?/)+${stem}${QUOTE}`];
  const module = /^(index|__init__|mod)$/.test(name)
    ? `[/. ]${folder}(['" ]|$)`
    : `\\b${folder}([/.]| import .*\\b)${stem}(?![\\w/-])`;
  return [
    `${QUOTE}(${PATH}/)?${folder}["'\`/, +]+${whole}${QUOTE}`,
    ...(DOCUMENT.test(file) ? [] : [`\\b(import|from|require|include)(?=[ (]).*${module}`]),
    ...(isBeside ? [`${QUOTE}\\.?/(${stem}|${whole})${QUOTE}`] : []),
  ];
}

/** Whether any line has a path or an import with one of these words, from which the file's path might be built. */
export function mayUseFile(mentions: Mention[], file: string, words = wordsFor(file)): boolean {
  const word = `(${words.map(escapeRegExp).join('|')})`;
  const inString = new RegExp(`${QUOTE}(${PATH}/)?${word}(/${PATH})?${QUOTE}`);
  const inImport = new RegExp(`[\\s.]${word}(?![\\w-])`);
  return mentions.some(
    (line) =>
      (inString.test(line.text) || (IMPORT.test(line.text) && inImport.test(line.text))) &&
      !isIdle(line, file),
  );
}

/** `users` surely use the file. `namers` also holds the files that only have its name in a string. */
export function usageOf(
  file: string,
  mentions: Mention[],
): { users: string[]; namers: string[]; mayBeUsed: boolean } {
  const words = wordsFor(file);
  const lines = mentions.filter(
    (line) => line.file !== file && words.some((word) => line.text.includes(word)) && !isIdle(line, file),
  );
  const patternsFor = (isBeside: boolean): RegExp[] =>
    usePatterns(file, isBeside).map((each) => new RegExp(each));
  const [beside, elsewhere] = [patternsFor(true), patternsFor(false)];
  const uses = ({ file: user, text }: Mention): boolean =>
    (path.posix.dirname(user) === path.posix.dirname(file) ? beside : elsewhere).some((each) =>
      each.test(text),
    );
  const named = new RegExp(`["'/]${escapeRegExp(path.posix.basename(file))}["']`);
  return {
    users: lines.filter(uses).map((line) => line.file),
    namers: lines.filter((line) => uses(line) || named.test(line.text)).map((line) => line.file),
    mayBeUsed: mayUseFile(lines, file),
  };
}
