import { escapeRegExp } from '../../../platform/text';
import { maskCode } from '../../../formats/mask';
import type { EmbeddedScript } from '../../../deps/reference';
import type { Range, TextRange } from '../../../formats/positions';
import { wordsIn } from '../../../formats/lines';

const COMMENTS_AND_LITERALS =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|`[^`]*`?|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){1,10}'/g;
const IMPORT = /(?<![\w.])import\b\s*(?:\([^()]*|(?:[\p{L}\d_.]+[ \t]*)?["`] *["`])/gu;
const SPEC = /(?:(?<=^import|[\s(;])([\p{L}\d_]+|\.)[ \t]*)?(["`]) *\2/gu;

export interface Name extends Range {
  name: string;
}

export interface GoImport extends Name {
  alias?: string;
}

interface GoSource {
  /** The text without comments, literals and import declarations. */
  code: string;
  imports: GoImport[];
  /** The commands of `//go:generate` lines. */
  generators: EmbeddedScript[];
}

export function scanSource(text: string): GoSource {
  const imports: GoImport[] = [];
  const code = maskCode(text, COMMENTS_AND_LITERALS).replace(IMPORT, (declaration, at: number) => {
    for (const { 0: spec, 1: alias, 2: quote = '"', index } of declaration.matchAll(SPEC)) {
      const [start, end] = [at + index + spec.indexOf(quote) + 1, at + index + spec.length - 1];
      imports.push({ name: text.slice(start, end), alias, start, end });
    }
    return ' '.repeat(declaration.length);
  });
  const generators = [...text.matchAll(/(?<=^\/\/go:generate ).+/gm)]
    .filter(({ index }) => !isInRawString(text, index))
    .map(({ 0: line, index }): EmbeddedScript => ({ type: 'script', text: line, start: index }));
  return { code, imports, generators };
}

function isInRawString(text: string, offset: number): boolean {
  const tokens = text.slice(0, offset).match(COMMENTS_AND_LITERALS);
  return !tokens?.at(-1)?.startsWith('//');
}

/**
 * The exported names that `code` selects from a package. A function that uses the package's name in any other way
 * may have a variable of that name, and is left out. An excerpt counts as one function.
 */
export function selections(code: string, packageName: string, isSnippet: boolean): TextRange[] {
  const word = `(?<![\\p{L}\\d_]|(?<!\\.\\.)\\.\\s{0,200})${escapeRegExp(packageName)}`;
  const selection = new RegExp(`\\p{Lu}(?<=${word}\\..)[\\p{L}\\d_]*`, 'gu');
  const otherUse = new RegExp(`${word}(?![\\p{L}\\d_.]|:(?!=))`, 'u');
  let end = 0;
  return (isSnippet ? [code] : code.split(/^(?=func(?: \w| \([^()]*\) \w+\())/m)).flatMap((part) => {
    end += part.length;
    return part.includes(`${packageName}.`) && !otherUse.test(part)
      ? wordsIn(part, end - part.length, selection)
      : [];
  });
}

/** What the code calls an imported package. Its path gives its name only by convention. */
export const localNameOf = ({ alias, name }: GoImport): string =>
  alias ?? name.replace(/[./]v\d+$/, '').replace(/.*[/-]/, '');
