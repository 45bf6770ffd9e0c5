import type { SyntaxNode } from '../syntax/parser';

export const spans = (node: SyntaxNode, line: number): boolean =>
  node.startPosition.row < line && line <= node.endPosition.row + 1;

/** Parts of a source file to replace by one line of text each. The other lines keep their numbers. */
export class Cuts {
  private readonly byNode = new Map<number, { node: SyntaxNode; text: string }>();

  get size(): number {
    return this.byNode.size;
  }

  has(node: SyntaxNode): boolean {
    return this.byNode.has(node.id);
  }

  replace(node: SyntaxNode, text: string): void {
    this.byNode.set(node.id, { node, text });
  }

  /** A cut inside another is passed over. */
  applyTo(source: string): string {
    const cuts = [...this.byNode.values()].sort((a, b) => a.node.startIndex - b.node.startIndex);
    let [result, at] = ['', 0];
    for (const { node, text } of cuts) {
      if (node.startIndex < at) continue;
      const lines = node.endPosition.row - node.startPosition.row;
      result += source.slice(at, node.startIndex) + text + '\n'.repeat(lines);
      at = node.endIndex;
    }
    return result + source.slice(at);
  }
}
