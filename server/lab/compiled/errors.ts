import type { Missing } from '../language';

/** A compiler's error, as runners write it into a load error: `file:line:column: text`, from the project's root. */
export interface CompileError {
  file: string;
  line: number;
  column: number;
  text: string;
}

export function compileErrors(message: string): CompileError[] {
  return [...message.matchAll(/^(\S[^:\n]*):(\d+):(\d+): (.*(?:\n\t.*)*)/gm)].map(
    ([, file = '', line, column, text = '']) => ({ file, line: Number(line), column: Number(column), text }),
  );
}

export function errorsByFile(errors: CompileError[]): Map<string, CompileError[]> {
  const files = new Map<string, CompileError[]>();
  for (const error of errors) files.set(error.file, [...(files.get(error.file) ?? []), error]);
  return files;
}

/** Where in `text` an error lies. Compilers count a column in bytes or in characters. */
export function offsetOf({ line, column }: CompileError, text: string, unit: 'bytes' | 'characters'): number {
  const lines = text.split('\n');
  const own = lines[line - 1] ?? '';
  const before =
    unit === 'bytes'
      ? Buffer.from(own).toString('utf8', 0, column - 1)
      : [...own].slice(0, column - 1).join('');
  return lines.slice(0, line - 1).reduce((offset, each) => offset + each.length + 1, before.length);
}

/** Test code that does not compile, named after what this test itself asks for where that can be told. */
export function missingApi(names: string[], source: string | undefined): Missing {
  const words = new Set(source?.match(/\w+/g));
  const asked = names.find((name) => words.has(/\w*$/.exec(name)?.[0] ?? ''));
  return { kind: 'api', name: asked ?? (new Set(names).size === 1 ? names[0] : undefined) };
}
