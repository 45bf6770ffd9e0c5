import { quote } from '../platform/text';
import { childrenOf, descendantsOf, type SyntaxNode } from '../syntax/parser';

export { quote };

export interface Word {
  /** As typed, with quotes. */
  text: string;
  /** What the program receives. Variables and substitutions stay as typed; `literal` says there are none. */
  value: string;
  literal: boolean;
  /** The text inside each of its `$(…)`, backticks and `<(…)`. */
  substitutions?: string[];
  /** Offset in the parsed script. */
  start: number;
}

const EXPANSIONS = new Set([
  'simple_expansion',
  'expansion',
  'command_substitution',
  'process_substitution',
  'arithmetic_expansion',
]);

function valueOf(node: SyntaxNode): string {
  switch (node.type) {
    case 'word':
      return node.text.replace(/\\(.)/gs, '$1');
    case 'raw_string':
      return node.text.slice(1, -1);
    case 'ansi_c_string':
      return node.text
        .slice(2, -1)
        .replaceAll('\\n', '\n')
        .replace(/\\(['\\])/g, '$1');
    case 'string':
      return node.text.slice(1, -1).replace(/\\(["\\$`])/g, '$1');
    case 'command_name':
    case 'concatenation':
      return node.children.map((child) => (child ? valueOf(child) : '')).join('');
    case 'variable_assignment': {
      const value = node.childForFieldName('value');
      return value ? node.text.slice(0, value.startIndex - node.startIndex) + valueOf(value) : node.text;
    }
    default:
      return node.text;
  }
}

function isLiteral(node: SyntaxNode): boolean {
  return !EXPANSIONS.has(node.type) && childrenOf(node).every(isLiteral);
}

export function substitutionsIn(node: SyntaxNode): string[] {
  const inner = descendantsOf(node, 'command_substitution', 'process_substitution');
  return inner.map(({ text }) => text.slice(text.startsWith('`') ? 1 : 2, -1));
}

export function wordOf(node: SyntaxNode): Word {
  const word = { text: node.text, value: valueOf(node), literal: isLiteral(node), start: node.startIndex };
  return word.literal ? word : { ...word, substitutions: substitutionsIn(node) };
}

/** A word of our own making. */
function literalWord(value: string): Word {
  return { text: quote(value), value, literal: true, start: -1 };
}

/** Words for `values`. Each that was among `words` keeps its spelling, so its globs and variables still expand. */
export function withValues(words: Word[], values: string[]): Word[] {
  return values.map((value) => words.find((word) => word.value === value) ?? literalWord(value));
}
