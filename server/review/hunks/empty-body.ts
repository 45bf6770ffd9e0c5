import type { NamedFunction } from '../source/functions';
import { isBlock, statementsOf } from '../source/statements';
import type { Dialect, Node } from '../source/tree';

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

function goReturn(node: Node): string {
  const result = node.child('result');
  if (!result || result.named.some((each) => each.type === 'parameter_declaration' && each.child('name')))
    return 'return';
  const types = result.type === 'parameter_list' ? result.named : [result];
  return `return ${types.map(({ text }) => `*new(${text})`).join(', ')}`;
}

function javaValue(type = 'void'): string {
  if (type === 'void') return '';
  return type === 'boolean' ? 'false' : /^(byte|short|char|int|long|float|double)$/.test(type) ? '0' : 'null';
}

function cValue(node: Node): string {
  const type = node.child('type')?.text ?? 'void';
  if (node.child('declarator')?.type === 'pointer_declarator') return '0';
  if (type === 'void') return '';
  if (/\.(cc|cpp|cxx|hh|hpp|hxx)$/.test(node.source.file) || /::|</.test(type)) return '{}';
  return `(${type}){0}`;
}

/** Each returns nothing, or the type's zero, in a way that a compiler takes without calling the rest unreachable. */
const EARLY_RETURNS: Record<Dialect, (node: Node) => string> = {
  javascript: ({ source }) =>
    /\.[cm]?tsx?$/.test(source.file) ? 'if (1 as number) return undefined as never;' : 'if (1) return;',
  python: () => 'return',
  go: (node) => `if true { ${goReturn(node)} };`,
  rust: (node) =>
    `if true { return ${/^[\w:]*Result\b/.test(node.child('return_type')?.text ?? '') ? 'Ok(Default::default())' : 'Default::default()'}; }`,
  java: (node) => `if (true) return ${javaValue(node.child('type')?.text)};`,
  c: (node) => `if (1) return ${cValue(node)};`,
};

/** Makes the function do nothing. The body stays behind an early return, so that no import or variable falls unused. */
export function emptyingOf({ node, body }: NamedFunction): TextEdit | undefined {
  const { source } = node;
  if (!isBlock(body)) {
    const nothing =
      source.dialect === 'python'
        ? 'None'
        : /\.[cm]?tsx?$/.test(source.file)
          ? '(undefined as never)'
          : 'undefined';
    return { start: body.start, end: body.end, text: nothing };
  }
  const first = statementsOf(body).find(
    ({ text }) => !/^(super|this) ?\(|^['"]use \w+['"]$|^(pass|\.\.\.)$/.test(text),
  );
  if (!first) return undefined;
  const indentation = source.text.slice(source.startOfLine(first.span.line), first.start);
  const separator = source.dialect !== 'python' ? ' ' : indentation.trim() === '' ? `\n${indentation}` : '; ';
  return { start: first.start, end: first.start, text: EARLY_RETURNS[source.dialect](node) + separator };
}
