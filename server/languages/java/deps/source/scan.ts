import { blank, maskCode } from '../../../../formats/mask';
import type { TextRange } from '../../../../formats/positions';
import { wordsIn } from '../../../../formats/lines';

const COMMENTS_AND_LITERALS =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""(?:[^\\]|\\[^])*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){1,8}'/g;
const WORD = String.raw`[\p{L}_$][\p{L}\d_$]*`;
const IMPORT = new RegExp(
  String.raw`(?<![\w$.])import\s+(static\s+)?(${WORD}(?:\s*\.\s*${WORD})*)(\s*\.\s*\*)?\s*;`,
  'dgu',
);
const PACKAGE = new RegExp(String.raw`(?<![\w$.])package\s+(${WORD}(?:\.${WORD})*)\s*;`, 'u');
/** A dotted name that begins with a class, or with one of the JDK's two roots. */
const DOTTED = new RegExp(
  String.raw`(?<![\p{L}\d_$]|\.\s{0,200})(?:javax?(?:\.[a-z]\w*)+\.(?=[A-Z])${WORD}(?:\.${WORD})*|[A-Z]\w*(?:\.${WORD})+)`,
  'gu',
);
const DECLARED = /\b(?:class|interface|enum|record)\s+([A-Z]\w*)|[\w>\]]\s+([A-Z][A-Z\d_]*|javax?)\s*[=;,)]/g;

export interface JavaImport {
  parts: TextRange[];
  isStatic: boolean;
  isWildcard: boolean;
}

export interface JavaSource {
  packageName: string;
  imports: JavaImport[];
  /** Names in the code such as `Files.readString` and `java.util.List`. */
  dotted: TextRange[][];
  /** Classes and variables of the file that could hide an imported name. */
  declared: Set<string>;
}

const partsOf = (name: string, offset: number): TextRange[] => wordsIn(name, offset, /[^\s.]+/g);

export function scanSource(text: string): JavaSource {
  const masked = maskCode(text, COMMENTS_AND_LITERALS);
  const imports = [...masked.matchAll(IMPORT)].map(({ 1: modifier, 2: name = '', 3: star, indices }) => ({
    parts: partsOf(name, indices?.[2]?.[0] ?? 0),
    isStatic: modifier !== undefined,
    isWildcard: star !== undefined,
  }));
  // An import without its semicolon is still being typed.
  const code = masked.replace(IMPORT, blank).replace(/^[ \t]*import\b.*/gm, blank);
  return {
    packageName: PACKAGE.exec(code)?.[1] ?? '',
    imports,
    dotted: [...code.matchAll(DOTTED)].map(({ 0: name, index }) => partsOf(name, index)),
    declared: new Set([...code.matchAll(DECLARED)].map(([, type, variable]) => type ?? variable ?? '')),
  };
}
