import { setFlagsFromString } from 'node:v8';
import type { Node, Parser } from '@vscode/tree-sitter-wasm';
import { assetPath } from '../platform/paths';

export type SyntaxNode = Node;

type TreeSitter = typeof import('@vscode/tree-sitter-wasm');

let runtime: Promise<TreeSitter> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadRuntime(): Promise<TreeSitter> {
  // Optimising a grammar's lexer takes most of a second, and Node waits for that before it exits.
  setFlagsFromString('--liftoff-only');
  // Compiled code that is kept at the exit is valid only under the flags that the next process starts with.
  process.prependOnceListener('exit', () =>
    setFlagsFromString('--no-liftoff-only --wasm-tier-up --wasm-dynamic-tiering'),
  );
  const { default: treeSitter } = (await import('@vscode/tree-sitter-wasm')) as unknown as {
    default: TreeSitter;
  };
  await treeSitter.Parser.init({ locateFile: (file: string) => assetPath('grammars', file) });
  return treeSitter;
}

async function loadParser(grammar: string): Promise<Parser> {
  const { Language, Parser } = await (runtime ??= loadRuntime());
  return new Parser().setLanguage(await Language.load(assetPath('grammars', `tree-sitter-${grammar}.wasm`)));
}

/**
 * Parses `text`, which may be half-typed, and hands the tree to `read`. The tree lives in WebAssembly memory
 * and is freed on return, so no node may outlive `read`. Offsets count UTF-16 units, as strings do.
 */
export async function withSyntax<T>(
  grammar: string,
  text: string,
  read: (root: SyntaxNode) => T,
): Promise<T> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const tree = (await loading).parse(text);
  if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  return node.namedChildren.filter((child) => child !== null);
}

export function descendantsOf(node: SyntaxNode, ...types: string[]): SyntaxNode[] {
  return node.descendantsOfType(types).filter((child) => child !== null);
}
