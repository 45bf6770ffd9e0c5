import type { Span } from '../../protocol/findings';
import type { SyntaxNode } from '../../syntax/parser';
import type { SourceRules } from './rules';

const STRING =
  /^(string|template_string|regex|(raw_|interpreted_)?string_literal|(char|character|rune)_literal)$/;
const INTERPOLATION = /^(interpolation|template_substitution)$/;

/** In JSX, blanks count unless they hold a line break. */
const isLayout = ({ type, text }: Node): boolean =>
  text.trim() === '' && (type !== 'jsx_text' || text.includes('\n'));

/** A syntax node that outlives the parser's own tree. Comments are not among its children, and a plain string has none. */
export class Node {
  readonly children: Node[] = [];
  /** The indexes in `source.nodes` of this node and of its last descendant. */
  readonly first: number;
  last: number;
  /** Its index among its parent's children. */
  private readonly place: number;

  constructor(
    readonly source: ParsedFile,
    readonly parent: Node | undefined,
    readonly type: string,
    readonly field: string | undefined,
    readonly isNamed: boolean,
    readonly start: number,
    readonly end: number,
  ) {
    this.first = this.last = source.nodes.push(this) - 1;
    this.place = (parent?.children.push(this) ?? 1) - 1;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get named(): Node[] {
    return this.children.filter(({ isNamed }) => isNamed);
  }

  /** Itself and all below it, in the order written. */
  get nodes(): Node[] {
    return this.source.nodes.slice(this.first, this.last + 1);
  }

  get tokens(): Node[] {
    return this.nodes.filter((node) => node.children.length === 0 && !isLayout(node));
  }

  /** Its tokens, with one blank between each two. */
  get code(): string {
    return this.tokens.map(({ text }) => text).join(' ');
  }

  /** For a string with interpolations: its own text between the quotes, in which each leaves only its format. */
  get literalText(): string | undefined {
    if (!STRING.test(this.type) || this.children.length === 0) return undefined;
    return this.children
      .slice(1, -1)
      .map((part) =>
        INTERPOLATION.test(part.type) ? `{${part.child('format_specifier')?.text ?? ''}}` : part.text,
      )
      .join('');
  }

  get span(): Span {
    return this.source.spanOf(this.start, this.end);
  }

  get previous(): Node | undefined {
    return this.parent?.children[this.place - 1];
  }

  get next(): Node | undefined {
    return this.parent?.children[this.place + 1];
  }

  /** The child in the first of these fields that is present. */
  child(...fields: string[]): Node | undefined {
    return fields.flatMap((name) => this.children.find(({ field }) => field === name) ?? [])[0];
  }

  all(type: RegExp): Node[] {
    return this.nodes.filter((node) => type.test(node.type));
  }

  /** The nearest ancestor that matches. */
  above(fits: RegExp | ((node: Node) => boolean)): Node | undefined {
    let node = this.parent;
    while (node && !(fits instanceof RegExp ? fits.test(node.type) : fits(node))) node = node.parent;
    return node;
  }

  holds(other: Node): boolean {
    return other.source === this.source && this.first <= other.first && other.first <= this.last;
  }
}

/** A parsed file. */
export class ParsedFile {
  readonly nodes: Node[] = [];
  /** Comments and docstrings. */
  readonly comments: { start: number; end: number }[] = [];
  readonly root: Node;
  private readonly lineStarts: number[];

  constructor(
    readonly file: string,
    readonly rules: SourceRules,
    readonly text: string,
    root: SyntaxNode,
  ) {
    this.lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
    this.root = new Node(this, undefined, root.type, undefined, true, 0, text.length);
    this.copyChildren(root);
  }

  private copyChildren(root: SyntaxNode): void {
    const cursor = root.walk();
    let parent = cursor.gotoFirstChild() ? this.root : undefined;
    while (parent) {
      const { nodeType: type, startIndex: start, endIndex: end } = cursor;
      if (
        (type.endsWith('comment') && !this.rules.isDirective?.(this.text, start)) ||
        this.rules.isDocstring?.(type, this.text.slice(start, start + 2), () => cursor.currentNode)
      ) {
        this.comments.push({ start, end });
      } else {
        const field = cursor.currentFieldName ?? undefined;
        const node: Node = new Node(this, parent, type, field, cursor.nodeIsNamed, start, end);
        const isPlainString =
          STRING.test(type) &&
          !cursor.currentNode.namedChildren.some((part) => INTERPOLATION.test(part?.type ?? ''));
        if (!isPlainString && cursor.gotoFirstChild()) {
          parent = node;
          continue;
        }
      }
      while (parent && !cursor.gotoNextSibling()) {
        parent.last = this.nodes.length - 1;
        parent = cursor.gotoParent() ? parent.parent : undefined;
      }
    }
    cursor.delete();
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** The offset at which a line starts. For a line past the last, it is the end of the text. */
  startOfLine(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  spanOf(start: number, end: number): Span {
    const [line, endLine] = [this.lineAt(start), this.lineAt(end)];
    return {
      line,
      column: start - this.startOfLine(line) + 1,
      endLine,
      endColumn: end - this.startOfLine(endLine) + 1,
    };
  }

  commentsBetween(start: number, end: number): string {
    const inside = this.comments.filter((comment) => comment.start >= start && comment.start < end);
    return inside.map((comment) => this.text.slice(comment.start, comment.end)).join('\n');
  }
}
