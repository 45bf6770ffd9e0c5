import type { ReplayLanguage } from '../replay/language';
import type { SyntaxNode } from '../syntax/parser';
import type { CoverageTool } from './coverage/tool';
import type { Node, ParsedFile } from './source/tree';

/** What review asks of an entry in the list of languages. One with neither member is reviewed file by file. */
export interface ReviewLanguage extends ReplayLanguage {
  /** The Tree-sitter grammar of one of its source files. */
  grammarFor?(file: string): string | undefined;
  review?(): Promise<ReviewRules>;
}

/** Where a language differs from what Tree-sitter's grammars have in common. */
export interface ReviewRules {
  coverage?: CoverageTool;
  /** A statement that returns nothing, or the type's zero, and does not make a compiler call the rest unreachable. */
  earlyReturn(fn: Node): string;
  /** The same for a function whose body is an expression. */
  emptyValue?(fn: Node): string;
  /** Whether this is a handler for every error that discards it. */
  swallowsError(node: Node): boolean;
  /** Ways to ask whether tests are running. Each is matched with blanks only between words, and `"` for every quote. */
  testDetection: RegExp[];

  isDocstring?(type: string, start: string, node: () => SyntaxNode): boolean;
  /** Whether a token does not change what runs, as a type hint does not. */
  isInsignificant?(token: Node): boolean;
  /** The tests that share a file with production code. */
  inlineTestsIn?(source: ParsedFile): Node[];
  /** Whether a file stands in for code that another platform has. */
  isPlatformStub?(source: ParsedFile): boolean;

  /** Code outside functions runs as its file loads, and a method is abstract without a keyword. */
  isInterpreted?: boolean;
  hasSignificantIndentation?: boolean;
  /** A block's last expression is its value. */
  hasTailExpressions?: boolean;
  /** A struct literal names its fields by plain identifiers. */
  hasBareFieldNames?: boolean;
  /** An unused import or variable does not compile. */
  refusesUnusedNames?: boolean;
}
