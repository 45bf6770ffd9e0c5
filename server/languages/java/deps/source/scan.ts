import { maskCode } from '../../../../formats/mask';
import type { Range } from '../../../../formats/positions';

const COMMENTS_AND_LITERALS =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""(?:[^\\]|\\[^])*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){1,8}'/g;
const WORD = String.raw`[\p{L}_$][\p{L}\d_$]*`;
const IMPORT = new RegExp(
  String.raw`(?<![\w$.])import\s+(static\s+)?(${WORD}(?:\s*\.\s*${WORD})*)(\s*\.\s*\*)?\s*;`,
  'gu',
);
const PACKAGE = new RegExp(String.raw`(?<![\w$.])package\s+(${WORD}(?:\.${WORD})*)\s*;`, 'u');
/** A dotted name that begins with a class, or with one of the JDK's two roots. */
const DOTTED = new RegExp(
  String.raw`(?<![\p{L}\d_$]|\.\s{0,200})(?:javax?(?:\.[a-z]\w*)+\.(?=[A-Z])${WORD}(?:\.${WORD})*|[A-Z]\w*(?:\.${WORD})+)`,
  'gu',
);
const DECLARED = /\b(?:class|interface|enum|record)\s+([A-Z]\w*)|[\w>\]]\s+([A-Z][A-Z\d_]*|javax?)\s*[=;,)]/g;

export interface NamePart extends Range {
  text: string;
}

export interface JavaImport {
  parts: NamePart[];
  isStatic: boolean;
  isWildcard: boolean;
}

export interface JavaSource {
  packageName: string;
  imports: JavaImport[];
  /** Names in the code such as `Files.readString` and `java.util.List`. */
  dotted: NamePart[][];
  /** Classes and variables of the file that could hide an imported name. */
  declared: Set<string>;
}

function partsOf(name: string, offset: number): NamePart[] {
  return [...name.matchAll(/[^\s.]+/g)].map(({ 0: text, index }) => ({
    text,
    start: offset + index,
    end: offset + index + text.length,
  }));
}

export function scanSource(text: string): JavaSource {
  const imports: JavaImport[] = [];
  const code = maskCode(text, COMMENTS_AND_LITERALS)
    .replace(
      IMPORT,
      (whole, modifier: string | undefined, name: string, star: string | undefined, at: number) => {
        const offset = at + whole.indexOf(name, whole.indexOf(modifier ?? 'import') + 'static'.length);
        imports.push({
          parts: partsOf(name, offset),
          isStatic: modifier !== undefined,
          isWildcard: star !== undefined,
        });
        return ' '.repeat(whole.length);
      },
    )
    // An import without its semicolon is still being typed.
    .replace(/^[ \t]*import\b.*/gm, (line) => ' '.repeat(line.length));
  return {
    packageName: PACKAGE.exec(code)?.[1] ?? '',
    imports,
    dotted: [...code.matchAll(DOTTED)].map(({ 0: name, index }) => partsOf(name, index)),
    declared: new Set([...code.matchAll(DECLARED)].map(([, type, variable]) => type ?? variable ?? '')),
  };
}
