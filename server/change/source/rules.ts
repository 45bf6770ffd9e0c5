import type { SyntaxNode } from '../../syntax/parser';
import type { TextEdit } from '../edits';
import type { ChangeLanguage } from '../language';
import type { NamedFunction } from './functions';
import type { Node, ParsedFile } from './tree';

/** A language whose source can be parsed. One without `grammarFor` and `review` is compared file by file. */
export interface SourceLanguage extends ChangeLanguage {
  review?(): Promise<SourceRules>;
}

/** Where a language differs from what Tree-sitter's grammars have in common. */
export interface SourceRules {
  lineComment: string;
  /** The value that an emptied function returns: an empty string for none, or the zero value of its type. */
  zeroValue(fn: Node): string;
  /** A statement that returns this value and does not make a compiler call the rest unreachable. */
  earlyReturn(value: string, fn: Node): string;
  /** What to write before and after an expression to give this value in its place. */
  inPlaceOf?(value: string, fn: Node): [string, string];
  /** A statement that throws, and does not make a compiler call the rest unreachable. */
  crash: string;
  /** An expression with the value of the condition `own`. It throws if only one of `own` and `other` is true. */
  crashWhereUnlike(own: string, other: string): string;
  /**
   * Versions of a function that give a wrong result of the right type. A test that passes with the first, and with any
   * one of the others, does not depend on what the function does.
   */
  wrongVersions(fn: NamedFunction): TextEdit[][];
  /** The edits that let an altered file run although it has type errors. */
  skipTypeCheck?(file: string, text: string): TextEdit[];
  /** A line that turns a linter, a type checker or coverage off for its whole file. */
  fileSuppression?: RegExp;
  /** A line that skips a test on every machine, or expects it to fail. */
  testSkip?: RegExp;
  /** Whether this is a handler for every error that discards it. */
  swallowsError(node: Node): boolean;
  /** Ways to ask whether tests are running. Each is matched with blanks only between words, and `"` for every quote. */
  testDetection: RegExp[];

  isDocstring?(type: string, start: string, node: () => SyntaxNode): boolean;
  /** Whether the comment at this offset of a file's text changes what is compiled, and so counts as code. */
  isDirective?(text: string, start: number): boolean;
  /** Whether a token does not change what runs, as a type hint does not. */
  isInsignificant?(token: Node): boolean;
  /** Whether a statement is gone before the code runs, as the declaration of a type is. */
  isErased?(statement: Node): boolean;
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
